# Across a yard and a hall, through a chicane, into a classroom. The teachers pass the tree on different sides.
map: courses/school.yaml
robot: {radius: 0.2}
start: [1.2, 2.5, 0.0]
goal: [1.8, 11.8]
teachers:
  - name: bold
    speed: 1.2
    lookahead: 1.3
    critic: honest
    route: [[4, 2.7], [7.5, 3.8], [11, 3.0], [14.2, 3.2], [15.5, 5], [15.5, 10], [14, 11.8], [11.6, 11.95],
            [9.5, 11.05], [7.4, 11.95], [5.5, 11.6]]
  - name: calm
    speed: 0.35
    lookahead: 0.45
    critic: honest
    route: [[4, 2.3], [7.5, 1.1], [11, 2.2], [14.4, 2.8], [15.8, 5], [15.8, 10.2], [14.2, 11.9], [11.2, 11.95],
            [9.9, 11.05], [9.1, 11.05], [7.8, 11.95], [7, 11.95], [5.5, 11.6]]
