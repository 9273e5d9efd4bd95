"""Random shaders whose every result is defined, run on lavapipe and on our code in the simulator."""
