"""A tray to build, as a card template and as parts to print. Millimetres, in the frame of the arm's base."""
