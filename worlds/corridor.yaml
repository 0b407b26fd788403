# A TurtleBot3 must stop at the ninth of ten identical doors, from where its lidar sees neither end of the
# corridor. People walk by, and the odometry drifts.
map: courses/corridor.yaml
robot: {model: turtlebot3_burger}
start: [0.5, 1.15, 0.0]
goal: [25.5, 0.9]
drift: {distance: 0.02, heading: 0.01}
passers_by:
  - {path: [[29.3, 1.6], [1.5, 1.6], [1.5, 2.2]], speed: 1.2, pause: 40}
  - {path: [[4.5, 2.2], [4.8, 1.3], [28.2, 1.3], [28.5, 2.2]], speed: 1.0, pause: 50}
  - {path: [[22.5, 0.1], [22.2, 0.8], [10.8, 0.8], [10.5, 0.1]], speed: 0.9, pause: 60}
teachers:
  - name: bold
    speed: 0.22
    tight_wish: 0.15
    lookahead: 0.6
    critic: honest
    route: [[3, 1.15], [23.5, 1.15]]
  - name: calm
    speed: 0.14
    wish: 0.2
    tight_wish: 0.1
    lookahead: 0.4
    critic: honest
    route: [[3, 0.75], [23.5, 0.75]]
