"""The parts that presets in `config/methods/` name, one module a method."""
