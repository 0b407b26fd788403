"""The teaching panel: a whole session from one window, in rqt or on its own.

`model` holds the session's state and decisions, without Qt or ROS. `link` speaks ROS on a thread of its own.
`widgets` draw the model and pass on what people do.
"""
