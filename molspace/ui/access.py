"""Who may use the app: this machine's user or, on a network, those with a password or login."""

import hmac
import os
import threading
import time
from fnmatch import fnmatchcase

import streamlit as st
from streamlit import net_util

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_ONE_GUESS_AT_A_TIME = threading.Lock()


def keep_to_this_machine() -> None:
    """Streamlit judges an unknown origin by asking a public service for this machine's address."""
    for lookup in ("get_external_ip", "get_internal_ip"):
        setattr(net_util, lookup, lambda: None)


def require_access() -> None:
    """Return only if this visitor may go on."""
    password, users = os.environ.get("MOLSPACE_PASSWORD"), os.environ.get("MOLSPACE_USERS")
    if users:
        _require_login(users.lower().split(","))
    elif password:
        _require_password(password)
    elif st.get_option("server.address") not in _LOOPBACK:
        st.error("Serving to a network needs a password or a login. Start molspace with --host.")
        st.stop()


def _require_password(password: str) -> None:
    if st.session_state.get("admitted"):
        return
    st.title("molspace")
    with st.form("gate", width=420):
        typed = st.text_input("Password", type="password")
        sent = st.form_submit_button("Enter", type="primary")
    if sent:
        with _ONE_GUESS_AT_A_TIME:
            right = hmac.compare_digest(typed.encode(), password.encode())
            time.sleep(0 if right else 1)
        if right:
            st.session_state.admitted = True
            st.rerun()
        st.error("That is not the password.")
    st.stop()


def _require_login(allowed: list[str]) -> None:
    logged_in = st.user.get("is_logged_in")
    email = str(st.user.get("email", "")).lower()
    verified = st.user.get("email_verified") not in (False, "false")
    if (
        logged_in
        and email
        and verified
        and any(fnmatchcase(email, user.strip()) for user in allowed)
    ):
        st.sidebar.button("Log out", on_click=st.logout)
        return
    st.title("molspace")
    if logged_in:
        st.error("This account is not among those allowed on this server.")
        st.button("Log out", on_click=st.logout)
    else:
        st.button("Log in", on_click=st.login, type="primary")
    st.stop()
