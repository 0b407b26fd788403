# Every parameter of ddl_ros, with its default. Copy this file, uncomment what you want to change, and pass it
# as params_file:=FILE. A value left commented out can follow the robot model, the method or the scenario.
# Written by `make parameters`.

/**:
  ros__parameters:
    use_sim_time: false

    ### general

    ## 'paper' is the published method, rule for rule. (default, paper)
    # method: "default"

    ## The outcomes on which the teachers agree that runs are compared. (contacts, duration, interventions,
    ## clearance, jerk)
    # aspects: ["contacts", "duration", "interventions"]

    ## The knowledge file. Empty is the environment's own, under ~/.ros/ddl.
    # knowledge: ""

    ## The namespace of knowledge_base, if it is not the node's own.
    # knowledge_namespace: ""

    ## Where the robot is. Follows from `sim`. (real, gazebo, builtin)
    # environment: "real"

    ## Whether runs are recorded and critiqued. False under `drive`.
    # learn: true

    ## Critiques taken from one teacher, averaged over ten seconds. (0.1 to 10000 Hz)
    # critique_rate: 20.0

    ## Whether the monitor opens RViz.
    # rviz: false

    ### robot

    ## Sets size, limits and lidar; the other keys override it. (generic, turtlebot3_burger, turtlebot4)
    # robot.model: "generic"

    ## Radius of a round footprint. (0.02 to 3 m)
    # robot.radius: 0.2

    ## Corners x1, y1, x2, y2, ... of a footprint that is not round. (-3 to 3 m)
    # robot.footprint: []

    ## Whether the simulated base can move sideways.
    # robot.holonomic: false

    ## Top speed of the base. (0.01 to 20 m/s)
    # robot.max_speed: 2.0

    ## Top turn rate of the base. (0.01 to 20 rad/s)
    # robot.max_turn: 3.0

    ## How hard the base can speed up and brake. (0.05 to 50 m/s^2)
    # robot.acceleration: 1.5

    ## How quickly the base can change its turn rate. (0.05 to 100 rad/s^2)
    # robot.turn_acceleration: 5.0

    ## How far the lidar is ahead of the base's origin. (-3 to 3 m)
    # robot.mount.x: 0.0

    ## How far the lidar is left of the base's origin. (-3 to 3 m)
    # robot.mount.y: 0.0

    ## Direction of the lidar's zero angle. (-6.3 to 6.3 rad)
    # robot.mount.yaw: 0.0

    ## Whether the lidar's angles run clockwise, seen from above.
    # robot.mount.upside_down: false

    ## Beams in a simulated scan. (30 to 8192)
    # robot.lidar.beams: 360

    ## Simulated scans a second. (1 to 100 Hz)
    # robot.lidar.rate: 10.0

    ## Angle that a simulated scan covers. (1 to 6.3 rad)
    # robot.lidar.span: 6.283185307179586

    ## Least simulated range. (0 to 1 m)
    # robot.lidar.range_min: 0.05

    ## Greatest simulated range. (1 to 100 m)
    # robot.lidar.range_max: 12.0

    ## Standard deviation of a simulated range. (0 to 0.5 m)
    # robot.lidar.noise: 0.01

    ### perception

    ## Sectors around the robot; must divide 360. (6 to 120)
    # perception.sectors: 24

    ## Anything further away looks the same. (0.5 to 100 m)
    # perception.horizon: 6.0

    ## How unlike two situations are for each metre of route between them. 0 for tasks without a route. (0 to
    ## 10 1/m)
    # perception.progress_weight: 0.5

    ## How much the goal's direction counts. Above 0, each run needs a goal. (0 to 10)
    # perception.goal_weight: 0.0

    ### policy

    ## How much further away a wholly distrusted pair seems, as a distance. (0 to 5)
    # policy.doubt: 0.3

    ## How much nearer another demonstration must be before the robot switches to it. (0 to 5)
    # policy.loyalty: 0.1

    ## How firmly the robot steers back to the teacher's path; 0 for not at all. (0 to 3)
    # policy.steering: 1.0

    ### guard

    ## Limit, brake and stop between the policy and cmd_vel.
    # guard.enabled: true

    ## Room that the guard keeps around the footprint. (0 to 2 m)
    # guard.margin: 0.05

    ## Time to allow for braking, beyond the measured response and the scan's age. (0 to 2 s)
    # guard.latency: 0.0

    ## Top speed toward where the lidar has no valid reading. (0 to 5 m/s)
    # guard.blind_speed: 0.25

    ## Without a path to follow, the robot is lost when most ranges differ by this log ratio. (0.01 to 10)
    # guard.unfamiliar: 0.35

    ### run

    ## Longest run; 0 for three times the longest demonstration. (0 to 3600 s)
    # run.time_limit: 0.0

    ## A run ends after this long without headway. (0.5 to 600 s)
    # run.stuck_after: 10.0

    ## A run ends after waiting this long for a blocked way to clear. (0 to 3600 s)
    # run.wait_for_way: 60.0

    ## How far from the taught path a detour may go; 0 for no detours. (0 to 3 m)
    # run.detour: 1.2

    ## How near a goal that was given as a position counts as there. (0.01 to 10 m)
    # run.goal_tolerance: 0.3

    ## With no bumper, a clearance below this counts as a contact. (-0.03 to 1 m)
    # run.contact_clearance: 0.01

    ### credit

    ## A critique of a moment is taken to be about this long before it. (0.1 to 10 s)
    # credit.reaction_time: 1.5

    ## How far before trouble its causes are looked for. (0 to 20 m)
    # credit.lead: 1.5

    ## Praise and blame also reach pairs this near those used; 0 keeps all critiques to their place. (0 to 5)
    # credit.spread: 0.25

    ## About the factor by which one 'slower' or 'faster' moves its author's wish. (1 to 3)
    # credit.pace_step: 1.4

    ## How far 'left' or 'right' moves the path. (0 to 1 m)
    # credit.shift_step: 0.08

    ## The clearance that 'room' aims for, and that no advice gives up. (0 to 2 m)
    # credit.room: 0.2

    ## A clearance below this is a near miss. (0 to 2 m)
    # credit.near_miss: 0.1

    ### reputation

    ## The paper's alpha: what one verdict adds or takes. (0 to 1)
    # reputation.step: 0.15

    ## Highest reputation. Everyone starts at 1. (1 to 100)
    # reputation.ceiling: 2.0

    ### paper

    ## With method 'paper': f for a score of 1 at distance 0. (0 to 100)
    # paper.gain: 0.15

    ## With method 'paper': the distance at which f has halved. (0.001 to 100)
    # paper.falloff: 0.3

    ## With method 'paper': replaces policy.doubt. (0 to 5)
    # paper.doubt: 0.2

    ## With method 'paper': replaces reputation.step. (0 to 1)
    # paper.step: 0.1

    ### topics

    ## The lidar's LaserScan, best-effort or reliable. Several topics, with commas, give one view.
    # topics.scan: "scan"

    ## The base's Odometry; without it, the pose on tf. It helps, but need not exist.
    # topics.odom: "odom"

    ## Where the policy's commands go.
    # topics.cmd_vel: "cmd_vel"

    ## Where the teachers' commands come from. Empty is the same as cmd_vel.
    # topics.teleop: ""

    ## A bumper or contact topic. Empty takes one with a usual name, if there is one.
    # topics.bumper: ""

    ## Twist or TwistStamped on cmd_vel; auto follows the base. (auto, twist, stamped)
    # topics.cmd_vel_type: "auto"

    ## The same for a teleop topic of its own; auto follows its publisher. (auto, twist, stamped)
    # topics.teleop_type: "auto"

    ### timeouts

    ## A run ends after this long without a scan. The robot is held still from the second missed scan. (0.1 to
    ## 60 s)
    # timeouts.scan: 0.5

    ## A run ends after this long without word from the `ddl run` or panel that began it, or in teaching, from
    ## demo_recorder. 0 turns that off. (0 to 60 s)
    # timeouts.link: 0.35

    ## The watchdog and the executor each stop the robot after this long without word from the other. 0 drives
    ## without a watchdog. (0 to 60 s)
    # timeouts.executor: 0.35

    ## Whether the base stops when its commands do. While that is unknown, a run needs a watchdog on the
    ## base's own machine. (unknown, stops_by_itself, accept_risk)
    # timeouts.base: "unknown"

    ## A run or recording ends when simulated time stands still this long. (0.1 to 600 s)
    # timeouts.clock: 3.0

    ### simulator

    ## A scenario file, or the name of one that comes with the package.
    # simulator.scenario: "school_run"

    ## Seeds the lidar's noise and the jitter of the start. (0 to 2.14748e+09)
    # simulator.seed: 0

    ## Step as soon as each scan has been answered, rather than in real time.
    # simulator.lockstep: false

    ### gazebo

    ## Whether Gazebo's window is opened, where there is a display.
    # gazebo.gui: true

    ## The most simulated seconds in a real one. (0.05 to 20)
    # gazebo.pace: 1.0

    ## A command to run in place of ros_gz_bridge, with the same arguments.
    # gazebo.bridge: ""

    ### web

    ## This machine only, or all its networks. Follows from `web`. (local, lan)
    # web.reach: "local"

    ## The port that the page is served on. (1 to 65535)
    # web.port: 8087

    ## The name or address that links carry. Empty is this machine's own.
    # web.host: ""

    ## A PEM file with a certificate for that host. With one, links are https.
    # web.certificate: ""

    ## A PEM file with its private key, unless the certificate's file holds that.
    # web.key: ""
