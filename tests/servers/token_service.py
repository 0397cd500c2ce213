"""Stands in for a service that gives OAuth tokens for mail. The tests' Dovecot takes its password as one."""

from tests.servers import dovecot
from tests.stand_in import Reply, StandIn, route

CLIENT_SECRET = "hush & hush"


class Issuer(StandIn):
    token = dovecot.PASSWORD

    @route("POST", "/token")
    def issue(self, request):
        if request.form["client_secret"] != CLIENT_SECRET:
            return Reply({"error": "invalid_client", "error_description": "Not hush."}, 401)
        return {"access_token": self.token, "token_type": "Bearer", "expires_in": 3599}
