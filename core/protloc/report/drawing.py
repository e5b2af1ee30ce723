from protloc.io.drawing import *  # noqa: F403
