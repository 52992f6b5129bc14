import numpy as np

from sparse_robot.tasks import tray_readings as at
from sparse_robot.tasks.push import Push


def test_passing_through_the_zone_is_no_success_but_letting_go_there_is():
    task = Push()
    with task.make_env() as env:
        env.reset(seed=0)
        teacher, readings = env.demonstrator(env.goal, np.random.default_rng(0)), env.begin()
        passing = 0
        for _ in range(task.episode_steps):
            readings = env.act(teacher(readings))
            if task.reached(readings, env.goal):
                break
            passing += bool(readings[at.SEEN] and task.within(np.append(readings[at.OBJECT], 0), env.goal))
        assert passing >= 3 and task.reached(readings, env.goal)
        assert env.truly_reached(env.goal) and env.twin.fingers_touching() == 0
