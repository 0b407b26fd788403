# What `ddl tour` shows: the school run, then a second place, with a box on the way there that nobody was shown.
map: courses/school.yaml
robot: {radius: 0.2}
start: [1.2, 2.5, 0.0]
goal: [1.8, 11.8]
teachers:
  - name: bold
    speed: 1.2
    tight_wish: 0.45
    lookahead: 1.48
    critic: honest
    faults: {delay: 0.25, noise: 0.1, wander: 0.05}
    route: [[4, 2.7], [7.5, 3.8], [11, 3.0], [15.7, 3.2], [17, 5], [17, 10], [15.5, 11.8], [12.5, 12.05],
            [11.0, 12.1], [9.8, 10.9], [9.2, 10.9], [8.0, 12.1], [7.2, 12.1], [5.5, 11.7]]
  - name: calm
    speed: 0.35
    wish: 0.75
    tight_wish: 0.3
    lookahead: 0.45
    critic: honest
    route: [[4, 2.3], [7.5, 1.1], [11, 2.2], [15.9, 2.8], [17.3, 5], [17.3, 10.2], [15.7, 11.9], [12.5, 12.07],
            [10.85, 12.07], [9.95, 10.93], [9.05, 10.93], [8.15, 12.07], [7.2, 12.07], [5.5, 11.7]]
boxes:
  - {at: [15.4, 1.6], size: [0.3, 0.3]}
side_trip:
  start: gate
  goal: classroom
  end: shed
  teacher: bold
  route: [[4, 2.7], [7.5, 3.8], [11, 3.0], [13.2, 1.9], [15.4, 1.6], [18.0, 0.9]]
