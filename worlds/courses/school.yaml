# A yard with a tree, a hall, a chicane between lockers, and a classroom.
walls:
  - [[0, 0], [18, 0], [18, 14], [0, 14], [0, 0]]
  - [[0, 5], [13.5, 5], [13.5, 9]]
  - [[0, 9], [13.5, 9]]
boxes:
  - {at: [3.5, 0.35], size: [1.8, 0.6]}        # benches
  - {at: [11.5, 4.65], size: [2.0, 0.6]}
  - {at: [17.6, 2.0], size: [0.7, 1.4]}
  - {at: [17.65, 7.5], size: [0.6, 2.4]}
  - {at: [16.8, 13.2], size: [1.2, 0.8], yaw: -0.5}
  - {at: [9.5, 9.8], size: [7.0, 1.5]}         # the chicane's sides
  - {at: [9.5, 13.2], size: [7.0, 1.5]}
  - {at: [11.6, 11.0], size: [0.5, 0.9]}       # its lockers
  - {at: [9.5, 12.0], size: [0.5, 0.9]}
  - {at: [7.4, 11.0], size: [0.5, 0.9]}
  - {at: [3.2, 13.5], size: [1.6, 0.8]}        # desks
  - {at: [1.2, 9.7], size: [0.8, 1.2]}
pillars:
  - {at: [7.5, 2.5], radius: 0.5}              # the tree
  - {at: [14.2, 0.7], radius: 0.25}
