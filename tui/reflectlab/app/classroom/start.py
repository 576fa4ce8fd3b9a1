"""Starting to teach: the app gains its Class tab, and shows the room how to join."""

from reflectlab.app.app import ReflectApp
from reflectlab.classroom.room import Room


def teach(app: ReflectApp, room: Room) -> None:
    app.notify(f"{room.addresses[0]}  {room.code}", timeout=600)
