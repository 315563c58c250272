"""The headers that every message has."""

from collections.abc import Sequence
from email import policy
from email.header import Header
from email.message import EmailMessage
from email.utils import formataddr, formatdate, make_msgid, parseaddr

from reporter.config.email import bare_address
from reporter.wording import printable

# Headers are encoded here and left alone afterwards. Refolding them decodes "=?...?=" in a title,
# line breaks included, and in some Python versions it garbles lists of non-ASCII names.
_POLICY = policy.SMTP.clone(refold_source="none", cte_type="7bit")


def new_message(
    subject: str, sender: str, to: Sequence[str], cc: Sequence[str] = ()
) -> EmailMessage:
    message = EmailMessage(policy=_POLICY)
    message.set_raw("Subject", Header(printable(subject), header_name="Subject").encode())
    message.set_raw("From", _mailbox_list([sender]))
    message.set_raw("To", _mailbox_list(to) or "undisclosed-recipients:;")
    if cc:
        message.set_raw("Cc", _mailbox_list(cc))
    message["Date"] = formatdate(localtime=True)
    message.set_raw("Message-ID", make_msgid(domain=bare_address(sender).rpartition("@")[2]))
    message["Auto-Submitted"] = "auto-generated"  # stops out-of-office replies
    return message


def _mailbox_list(mailboxes: Sequence[str]) -> str:
    pairs = map(parseaddr, mailboxes)
    return ",\n ".join(formataddr((printable(name), address)) for name, address in pairs)
