"""Build the lab report from the notebooks. `build.build` calls the other modules in turn."""
