"""Which line goes with which, across the inputs."""
