"""Finds personal data in English, Chinese and mixed text."""

from privacy.detection.detector import Detector
from privacy.detection.finding import Finding
from privacy.detection.values import candidates, canonical

#: Change this whenever the same text would give other findings: syncs then scrub every document again.
VERSION = "3"

__all__ = ["VERSION", "Detector", "Finding", "candidates", "canonical"]
