"""critique_server binds each critique to its run, hands it in and answers it."""
