# A long hall with a column, a planter and a kiosk on its centre line, and a bend before the kiosk.
walls:
  - [[0, 0], [22, 0], [22, 14], [16.5, 14], [16.5, 5], [0, 5], [0, 0]]
boxes:
  - {at: [12.0, 2.5], size: [2.6, 1.0]}          # the planter
  - {at: [19.25, 8.5], size: [1.1, 1.1], yaw: 0.785}  # the kiosk
  - {at: [2.5, 4.7], size: [1.6, 0.5]}           # benches and cabinets
  - {at: [8.6, 0.3], size: [1.2, 0.5]}
  - {at: [15.0, 4.75], size: [0.8, 0.4]}
  - {at: [21.2, 0.9], size: [1.6, 0.6], yaw: 0.785}
  - {at: [21.7, 12.2], size: [0.5, 1.8]}
pillars:
  - {at: [5.5, 2.5], radius: 0.4}
  - {at: [17.1, 13.3], radius: 0.3}
