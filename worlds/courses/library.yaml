# A reading room, two aisles between shelves, a foyer, and the gate beside the loans desk.
walls:
  - [[0, 0], [18, 0], [18, 11], [0, 11], [0, 0]]
  - [[0, 5.5], [13, 5.5]]
  - [[5.0, 5.5], [5.0, 7.6]]           # the gate, 0.85 m wide
  - [[5.0, 8.55], [5.0, 11]]
boxes:
  - {at: [13.7, 1.025], size: [2.4, 1.95]}          # shelves, with aisles of 0.9 m
  - {at: [13.725, 4.225], size: [2.45, 2.65]}
  - {at: [16.925, 2.25], size: [2.15, 4.5]}
  - {at: [3.0, 4.7], size: [2.2, 0.9]}           # reading tables
  - {at: [8.8, 0.8], size: [2.0, 0.9]}
  - {at: [16.6, 10.0], size: [1.8, 0.8], yaw: -0.6}
  - {at: [9.5, 10.65], size: [2.4, 0.6]}
  - {at: [3.55, 7.3], size: [0.7, 2.6]}          # the loans desk
pillars:
  - {at: [6.0, 2.6], radius: 0.3}
  - {at: [11.0, 6.4], radius: 0.3}
