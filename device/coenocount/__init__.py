"""Count Scenedesmus in a Neubauer chamber from microscope photos."""
