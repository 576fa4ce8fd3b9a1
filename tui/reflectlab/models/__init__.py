"""Everything that can fill a role: a server, a recording, a fixed reply."""
