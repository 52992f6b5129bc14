# Single-life baseline: goes on learning from the task's reward alone.
include: _single-life
