# Five teachers of mixed skill take the robot from a lobby through a canteen to a desk.
map: courses/office.yaml
robot: {radius: 0.2}
start: [1.2, 2.8, 0.0]
goal: [2.2, 9.3]
teachers:
  - name: bold
    speed: 1.15
    tight_wish: 0.55
    lookahead: 1.45
    critic: honest
    faults: {delay: 0.25, noise: 0.1, wander: 0.05}
    route: [[7, 1.8], [9.7, 1.9], [9.7, 4.2], [12, 4.3], [15.6, 5.1], [16.4, 6.8], [15.4, 9.3], [13.6, 10.1],
            [12, 10.1], [11.2, 9.3], [9, 9.3]]
  - name: brisk
    speed: 0.85
    wish: 0.9
    tight_wish: 0.45
    lookahead: 1.05
    critic: honest
    faults: {delay: 0.25, noise: 0.1, wander: 0.05}
    route: [[7, 2], [9.2, 1.95], [9.7, 2.3], [9.7, 3.9], [10.3, 4.2], [12.4, 4.3], [13.6, 5.8], [13.7, 8.2],
            [13.9, 9.6], [13.2, 10.1], [12.1, 10.1], [11.3, 9.3], [9, 9.3]]
  - name: steady
    speed: 0.6
    wish: 0.8
    tight_wish: 0.4
    lookahead: 0.65
    critic: honest
    route: [[7, 2], [9.3, 1.97], [9.7, 2.4], [9.7, 3.8], [10.1, 4.17], [12, 4.2], [15.8, 4.8], [16.8, 6.8],
            [15.6, 9.5], [13.6, 10.07], [12.15, 10.07], [11.3, 9.3], [9, 9.3]]
  - name: novice
    speed: 0.45
    wish: 0.6
    tight_wish: 0.3
    lookahead: 0.7
    critic: honest
    faults: {delay: 0.45, noise: 0.22, hold: 0.4, turn_step: 0.25, wander: 0.07, missed: 0.2, mistaken: 0.2}
    route: [[4, 3.2], [7, 2], [9.3, 1.97], [9.7, 2.4], [9.7, 3.8], [10.1, 4.17], [12.5, 4.2], [13.5, 6],
            [13.6, 8], [14.2, 9.4], [13.4, 10.07], [12.15, 10.07], [11.3, 9.3], [9, 9.3]]
  - name: calm
    speed: 0.35
    wish: 0.55
    tight_wish: 0.25
    lookahead: 0.45
    critic: honest
    route: [[7, 2], [9.3, 1.97], [9.7, 2.4], [9.7, 3.8], [10.1, 4.17], [12, 4.1], [16, 4.5], [17.1, 6.8],
            [15.8, 9.6], [13.6, 10.07], [12.15, 10.07], [11.3, 9.3], [9, 9.3]]
