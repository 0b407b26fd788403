# Two good drivers, one of whom passes everything on the left and the other on the right.
# The mean of their commands leads straight into each obstacle.
map: courses/atrium.yaml
robot: {radius: 0.2}
start: [1.2, 2.5, 0.0]
goal: [19.25, 12.8]
teachers:
  - name: left
    speed: 0.75
    tight_wish: 0.45
    lookahead: 0.8
    critic: honest
    route: [[3.2, 2.5], [5.1, 3.55], [5.9, 3.55], [7.8, 2.5], [8.7, 2.5], [10.4, 3.65], [13.6, 3.65],
            [15.4, 2.5], [17.5, 2.7], [19.25, 4.6], [19.25, 5.9], [17.8, 8.1], [17.8, 8.9], [19.25, 11.2]]
  - name: right
    speed: 0.7
    tight_wish: 0.35
    lookahead: 0.8
    critic: honest
    route: [[3.2, 2.5], [5.1, 1.45], [5.9, 1.45], [7.8, 2.5], [8.7, 2.5], [10.4, 1.35], [13.6, 1.35],
            [15.4, 2.5], [17.5, 2.5], [19.25, 4.4], [19.25, 5.9], [20.7, 8.1], [20.7, 8.9], [19.25, 11.2]]
