# Through the corridors of the Willow Garage building, on the map in turtlebot/turtlebot_apps (BSD).
map: $DDL_PUBLIC_DATA/maps/willow/willow-2010-02-18-0.10.yaml
robot: {radius: 0.17}
start: [40.5, 21.4, 2.75]
goal: [21.0, 38.5]
teachers:
  - name: bold
    speed: 1.2
    tight_wish: 0.45
    lookahead: 1.85
    critic: honest
    faults: {delay: 0.25, noise: 0.1, wander: 0.05}
    route: [[32.2, 24.5], [30.8, 24.0], [29.7, 22.4], [28.6, 22.35], [24, 24.1], [19.2, 26.2], [18.1, 27.0],
            [18.25, 28.0], [19.4, 30.5], [19.93, 31.3], [20.1, 34]]
  - name: calm
    speed: 0.35
    wish: 0.75
    tight_wish: 0.3
    lookahead: 0.45
    critic: honest
    route: [[32.2, 24.6], [30.8, 24.1], [29.8, 22.4], [28.6, 22.38], [24, 24.1], [21.8, 25.25], [18.9, 26.1],
            [17.95, 26.95], [18.15, 27.7], [18.6, 28.45], [19.45, 30.7], [20.05, 31.45], [20.15, 32.3],
            [19.9, 33.5], [20.4, 35.5]]
