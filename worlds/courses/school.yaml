# A yard with a tree, a hall, a chicane between lockers, and a classroom.
walls:
  - [[0, 0], [19.5, 0], [19.5, 14], [0, 14], [0, 0]]
  - [[0, 5], [15, 5], [15, 9], [0, 9]]
boxes:
  - {at: [3.5, 0.35], size: [1.8, 0.6]}        # benches
  - {at: [11.5, 4.65], size: [2.0, 0.6]}
  - {at: [19.1, 2.0], size: [0.7, 1.4]}
  - {at: [19.15, 7.5], size: [0.6, 2.4]}
  - {at: [18.3, 13.0], size: [1.2, 0.8], yaw: -0.5}
  - {at: [9.5, 9.75], size: [7.0, 1.5]}        # the chicane's sides
  - {at: [9.5, 13.25], size: [7.0, 1.5]}
  - {at: [11.3, 11.075], size: [0.5, 1.15]}    # its lockers, which leave gaps of 0.85 m
  - {at: [9.5, 11.925], size: [0.5, 1.15]}
  - {at: [7.7, 11.075], size: [0.5, 1.15]}
  - {at: [3.2, 13.5], size: [1.6, 0.8]}        # desks
  - {at: [1.2, 9.7], size: [0.8, 1.2]}
pillars:
  - {at: [7.5, 2.5], radius: 0.5}              # the tree
  - {at: [15.2, 0.7], radius: 0.25}
