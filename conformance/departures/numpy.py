from .model import Departure

DEPARTURES: list[Departure] = []
