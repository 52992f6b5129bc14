from sparse_robot.cli.main import main

main()
