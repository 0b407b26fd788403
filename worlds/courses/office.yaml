# A lobby, a short passage with a door at each end, a canteen, and a door into an open office.
walls:
  - [[0, 0], [20, 0], [20, 12], [0, 12], [0, 0]]
  - [[9, 0], [9, 1.5]]                 # the passage; its doors are 0.85 m wide
  - [[9, 2.45], [9, 6]]
  - [[10.4, 0], [10.4, 3.7]]
  - [[10.4, 4.65], [10.4, 6]]
  - [[0, 6], [12.5, 6], [12.5, 9.6]]
  - [[12.5, 10.55], [12.5, 12]]
boxes:
  - {at: [4.0, 5.2], size: [2.6, 0.8]}           # reception
  - {at: [2.5, 0.45], size: [2.0, 0.8]}
  - {at: [19.55, 5.0], size: [0.8, 4.0]}         # the canteen's counter
  - {at: [13.5, 0.7], size: [1.6, 0.8]}
  - {at: [16.5, 11.5], size: [2.0, 0.8]}
  - {at: [10.6, 10.85], size: [0.8, 2.2]}        # cabinets behind the door
  - {at: [10.6, 7.45], size: [0.8, 2.8]}
  - {at: [6.5, 6.9], size: [1.6, 1.6]}           # desks
  - {at: [4.5, 11.3], size: [2.4, 1.2]}
  - {at: [1.0, 7.0], size: [1.4, 0.8], yaw: 0.4}
pillars:
  - {at: [15.0, 6.6], radius: 0.55}              # tables
  - {at: [17.5, 1.8], radius: 0.55}
  - {at: [7.6, 4.6], radius: 0.25}
