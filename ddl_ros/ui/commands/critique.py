"""Say what you think of a run, of a stretch of it, or of this moment.

ddl critique ana -1                                       the run under way, or else the latest
ddl critique ana -1 --now --advice slower                 what the robot has just done
ddl critique ana 0.5 --run 3 --start 10 --end 14.5        a stretch of an earlier run
"""

from argparse import ArgumentParser, Namespace

from ddl_ros.data.entries import ADVICE, new_id
from ddl_ros.errors import Refusal
from ddl_ros.msg import Critique
from ddl_ros.ros.blocking_client import Client
from ddl_ros.srv import SubmitCritique
from ddl_ros.ui.options import add_namespace_option

UNANSWERED = (
    "If knowledge_base is away, critique_server holds the critique until it is back; "
    "given again, it would count twice"
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("teacher", help="who says so")
    parser.add_argument("score", type=float, help="from -1 (bad) to 1 (good)")
    parser.add_argument("--run", type=int, default=0, metavar="NUMBER", help="default: the latest")
    parser.add_argument("--start", type=float, default=0.0, metavar="SECONDS", help="since the run began")
    parser.add_argument("--end", type=float, default=0.0, metavar="SECONDS", help="default: the run's end")
    parser.add_argument("--now", action="store_true", help="this moment of the run under way")
    parser.add_argument("--moment", type=float, default=0.0, metavar="SECONDS", help="a moment that is past")
    parser.add_argument("--advice", default="", help=f"one of {', '.join(ADVICE)}")
    parser.add_argument("--comment", default="", help="kept with the critique")
    add_namespace_option(parser)


def run(arguments: Namespace) -> None:
    if not 0 <= arguments.run < 2**32:
        raise Refusal(f"there is no run {arguments.run}")
    fields = ("teacher", "score", "run", "start", "end", "now", "moment", "advice", "comment")
    critique = Critique(
        id=new_id(), origin="command", **{field: getattr(arguments, field) for field in fields}
    )
    with Client(arguments.namespace) as client:
        service = client.node.create_client(SubmitCritique, "ddl/submit_critique")
        client.wait_for(service.service_is_ready, client.missing("ddl/submit_critique"))
        try:
            answer = client.call(
                SubmitCritique, "ddl/submit_critique", SubmitCritique.Request(critique=critique)
            ).answer
        except Refusal as refusal:
            raise Refusal(f"{refusal}. {UNANSWERED}") from None
    if not (answer.accepted or answer.pending):
        raise Refusal(answer.text)
    print(answer.text)
