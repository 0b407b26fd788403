# A rectangular robot crosses a depot and threads its pallets, on the map in ros-navigation/navigation2
# (Apache-2.0).
map: $DDL_PUBLIC_DATA/maps/depot/depot.yaml
robot: {footprint: [0.3, 0.24, -0.3, 0.24, -0.3, -0.24, 0.3, -0.24]}
start: [2.0, 4.0, 0.0]
goal: [27.5, 9.3]
teachers:
  - name: bold
    speed: 1.2
    tight_wish: 0.45
    lookahead: 2.0
    critic: honest
    faults: {delay: 0.25, noise: 0.1, wander: 0.05}
    route: [[7.6, 5.3], [13.2, 4.33], [19.5, 4.33], [19.65, 1.75], [25.0, 1.75], [25.1, 6.6], [26.0, 7.2]]
  - name: calm
    speed: 0.35
    wish: 0.75
    tight_wish: 0.3
    lookahead: 0.45
    critic: honest
    route: [[7.6, 2.5], [12.5, 4.33], [19.35, 4.33], [19.72, 3.95], [19.7, 2.0], [20.3, 1.4], [24.5, 1.4],
            [25.12, 2.0], [25.12, 6.5], [26.0, 7.2]]
