"""`symlint-trace`: which lines of the compiler lose something while a program compiles.

The command (`command`, `launch`, `report`) runs the program in another process. There `startup`
sets the hooks, and `tracer` writes what they see to a `journal` that outlives a crash.
"""
