"""web: serves the page for phones, and makes links for panels."""

from __future__ import annotations

from rclpy.node import Node

from ddl_ros.errors import Refusal
from ddl_ros.nodes.web.exposure import address_of, exposure_of
from ddl_ros.nodes.web.server import WebServer
from ddl_ros.paths import knowledge_path
from ddl_ros.ros.parameters import declare_settings
from ddl_ros.ros.spin import describe, run_node
from ddl_ros.runtime.invitations import Invitations
from ddl_ros.srv import Invite


class WebNode(Node):
    def __init__(self) -> None:
        super().__init__("web")
        settings = declare_settings(self, "knowledge", "environment", "web")
        self._web, file = settings.web, knowledge_path(settings.knowledge, settings.environment)
        self._invitations = Invitations(file)
        self._server = WebServer(self._web, Invitations(file), self.get_namespace(), self._report)
        self._invitations.note_address(address_of(self._web))
        self.create_service(Invite, "ddl/invite", self._on_invite)
        self.get_logger().info(exposure_of(self._web))

    def on_shutdown(self) -> None:
        self._server.close()

    def _on_invite(self, request: Invite.Request, _: Invite.Response) -> Invite.Response:
        try:
            if request.revoke:
                return Invite.Response(success=True, message=self._invitations.end_link(request.teacher))
            path = self._invitations.invite(request.teacher, request.is_operator)
        except Refusal as refusal:
            return Invite.Response(message=str(refusal))
        return Invite.Response(success=True, message=address_of(self._web) + path)

    def _report(self, error: Exception) -> None:
        self.get_logger().error(describe(error), throttle_duration_sec=5)


def main() -> None:
    run_node(WebNode)
