"""What tools/bench measures, a module per topic.

Each module has INPUTS and races(). An input is made by a shell command that writes $OUT, from the
inputs that the command names in braces. A module may also have trials(), for what is not a race.
"""
