"""Where the traffic goes: shares of it, their changes, and how much of it is right."""
