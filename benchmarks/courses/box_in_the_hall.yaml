# The first half of the school run, taught by keyboard. A box stands on the path during runs.
map: ../../worlds/courses/school.yaml
robot: {radius: 0.2}
start: [1.2, 2.5, 0.0]
goal: [17.3, 10.2]
boxes:
  - {at: [12.5, 2.4], size: [0.5, 0.5]}
teachers:
  - name: keys
    speed: 0.5
    controls: keys
    route: [[4, 2.3], [7.5, 1.1], [11, 2.2], [15.9, 2.8], [17.3, 5]]
