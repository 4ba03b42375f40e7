"""The Scenedesmus paper: its model for the device, its outline scores and its experiments."""
