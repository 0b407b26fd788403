# Beside a bold and a calm teacher there is one who weaves, reacts very late and bumps into things.
map: courses/library.yaml
robot: {radius: 0.2}
start: [1.2, 2.0, 0.0]
goal: [1.2, 9.5]
teachers:
  - name: bold
    speed: 1.1
    tight_wish: 0.45
    lookahead: 1.85
    critic: honest
    faults: {delay: 0.25, noise: 0.1, wander: 0.05}
    route: [[6, 1.5], [10, 2.45], [15.4, 2.4], [15.4, 6.5], [13.8, 8.0], [7, 8.05], [4.8, 8.05], [4.4, 8.4],
            [4.3, 9.2], [3.2, 9.5]]
  - name: calm
    speed: 0.35
    wish: 0.7
    tight_wish: 0.3
    lookahead: 0.45
    critic: honest
    route: [[6, 1.3], [10, 2.45], [15.05, 2.45], [15.4, 2.8], [15.4, 6.8], [13.8, 8.4], [7, 8.07], [4.8, 8.07],
            [4.42, 8.45], [4.35, 9.1], [3.2, 9.5]]
  - name: clumsy
    speed: 0.7
    tight_wish: 0.5
    lookahead: 1.1
    critic: honest
    faults: {delay: 0.45, noise: 0.35, hold: 0.4, turn_step: 0.4, wander: 0.12, missed: 0.3, mistaken: 0.3}
    route: [[3.5, 3.2], [6, 3.35], [8, 4.4], [10, 2.6], [15.4, 2.45], [15.4, 7.5], [13.5, 9.6], [11, 7.3],
            [8.5, 9.3], [6.5, 8.05], [4.8, 8.05], [4.4, 8.4], [4.3, 9.2], [3.2, 9.5]]
