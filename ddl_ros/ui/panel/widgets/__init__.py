"""The panel's widgets. Each has a `refresh` that shows the model as it now stands."""
