"""Ways to spoil a good photo, each in steps from mild to ruinous."""

import cv2
import numpy as np


def blurred(grey, sigma_px):
    return cv2.GaussianBlur(grey, (0, 0), sigma_px)


def grainy(grey, sigma):
    noise = np.random.default_rng(0).normal(0, sigma, grey.shape)
    return (grey + noise).round().clip(0, 255).astype(np.uint8)


def exposed(grey, gain):
    return grainy(grey * gain, 1.0)


def compressed(grey, quality):
    encoded = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE)


DEGRADATIONS = {
    "blur": (blurred, (1, 1.5, 2, 2.5, 3, 4, 7)),
    "noise": (grainy, (6, 10, 16, 24, 40)),
    "darkness": (exposed, (0.4, 0.25, 0.12, 0.05)),
    "overexposure": (exposed, (1.4, 1.8, 2.5)),
    "JPEG": (compressed, (40, 20, 10, 4)),
}
