"""Prints what TensorBoard's own reader finds in a folder, as {tag: {step: value}}."""

import json
import sys

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

events = EventAccumulator(sys.argv[1], size_guidance={"scalars": 0}).Reload()
tags = events.Tags()["scalars"]
print(json.dumps({tag: {event.step: event.value for event in events.Scalars(tag)} for tag in tags}))
