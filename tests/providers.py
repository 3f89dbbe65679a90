"""The headers that each provider puts on top of a message, as its real mail has them."""

from typing import NamedTuple

DATE = "Thu, 22 Jan 2026 13:44:35 +0000"
FETCHMAIL = (
    "Received: from desk (localhost [127.0.0.1])\n\tby desk.home.example (Postfix) with ESMTP"
    f" id BDA3316C; {DATE}\nReceived: from imap.provider.example [192.0.2.58]\n"
    f"\tby desk with IMAP (fetchmail-6.4.38)\n\tfor <sam@localhost> (single-drop); {DATE}\n"
)


class Arrival(NamedTuple):
    """`number` varies the client's network, and whatever else varies between messages."""

    number: int
    domain: str
    result: str  # of every check
    is_signed: bool = True

    @property
    def client(self):
        return f"198.18.{self.number}.9"

    @property
    def spf(self):
        return f"spf={self.result} smtp.mailfrom=bounce@{self.domain}"

    @property
    def dkim(self):
        signed = f"dkim={self.result} (2048-bit key; unprotected) header.d={self.domain}"
        return signed if self.is_signed else "dkim=none"

    @property
    def dmarc(self):
        return f"dmarc={self.result} (p=none dis=none) header.from={self.domain}"

    @property
    def signature(self):
        tags = f"v=1; a=rsa-sha256; d={self.domain}; s=one;\n\th=from; bh=AAAA; b=AAAA"
        return f"DKIM-Signature: {tags}\n" * self.is_signed

    def border(self, host):
        return (
            f"Received: from out.{self.domain} (out.{self.domain} [{self.client}])\n"
            "\t(using TLSv1.3 with cipher TLS_AES_256_GCM_SHA384 (256/256 bits))\n"
            f"\tby {host} (Postfix) with ESMTPS id 4CEB{self.number}\n"
            f"\tfor <sam@example.net>; {DATE}\n"
        )

    def received_spf(self):
        return (
            f"Received-SPF: {self.result.title()} (mailfrom) identity=mailfrom;"
            f" client-ip={self.client};\n helo=out.{self.domain};"
            f" envelope-from=bounce@{self.domain}; receiver=<UNKNOWN>\n"
        )

    def each_check(self, name):
        """OpenDKIM says nothing of a message without a signature."""
        return results(name, self.dmarc) + results(name, self.dkim) * self.is_signed


def results(name, *checks):
    return f"Authentication-Results: {name};\n\t" + ";\n\t".join(checks) + "\n"


def lmtp(host):
    return (
        f"Delivered-To: sam@example.net\nReceived: from {host}\n\tby {host} with LMTP\n"
        f"\tid kJ3x\n\t(envelope-from <bounce@example.org>)\n\tfor <sam@example.net>; {DATE}\n"
    )


def rspamd(mail):
    host = "mx.rspamd.example"
    return lmtp(host) + mail.border(host) + results(host, mail.dkim, mail.spf, mail.dmarc)


def gmail(mail):
    return (
        f"Received: by 2002:ac0:f3d0:0:0:0:0:0 with SMTP id q16csp{mail.number}; {DATE}\n"
        f"{mail.border('mx.google.com')}Received-SPF: {mail.result} (google.com: domain of"
        f" bounce@{mail.domain}) client-ip={mail.client};\n"
    ) + results("mx.google.com", *[mail.dkim] * mail.is_signed, mail.spf, mail.dmarc)


def opendmarc(mail):
    host = "mx.opendmarc.example"
    return lmtp(host) + mail.each_check(host) + mail.border(host)


def opendmarc_with_queue_id(mail):
    host = "mx.queued.example"
    return lmtp(host) + mail.each_check(f"{host}/4CEB{mail.number}") + mail.border(host)


def opendmarc_in_sendmail(mail):
    host = "mx.sendmail.example"
    return mail.border(host) + mail.each_check(host)


def policyd_spf(mail):
    host = "mx.policyd.example"
    return lmtp(host) + mail.received_spf() + mail.border(host)


def fastmail(mail):
    short = f"phl-mx-{mail.number % 9:02}"
    host = f"{short}.messagingengine.com"
    return (
        "Received: from phl-compute-05.internal (phl-compute-05.internal [10.202.2.45])\n"
        f"\t by slotpi18m23 (Cyrus 3.13.1) with LMTPA;\n\t {DATE}\n"
        f"Received: from {short} ([10.202.2.{200 + mail.number % 9}])\n"
        f"  by phl-compute-05.internal (LMTPProxy); {DATE}\n"
        f"Received: from {host} (localhost [127.0.0.1])\n"
        f"\tby mailmx.phl.internal (Postfix) with ESMTP id AB65; {DATE}\n"
        "Received: from mailmx.phl.internal (localhost [127.0.0.1])\n"
        f"    by {host} (Authentication Milter) with ESMTP\n    id 2DA7.EBC0; {DATE}\n"
        + results(host, "x-csa=none", "x-ptr=pass")
        + results(host, "bimi=none (No BIMI records found)")
        + results(host, "arc=none", f"x-arc-spf=pass smtp.mailfrom={mail.domain}")
        + results(host, mail.dkim, mail.dmarc, "iprev=pass", mail.spf)
        + mail.received_spf()
        + mail.border(host)
    )


def proton(mail):
    host = f"mailin{mail.number:03}.protonmail.ch"
    checks = (mail.dmarc, mail.spf, f"arc=none smtp.remote-ip={mail.client}", mail.dkim)
    return "".join(results(host, check) for check in checks) + mail.border(host)


def icloud(mail):
    host = f"ci74p00im-qukt0907{mail.number:04}.me.com"
    return (
        f"Received: from {host} by p116-mailgateway-smtp-746c-6mknn (mailgateway 2403B92)\n"
        f"\twith SMTP id 4f24e911-87c4\n\tfor <sam@example.net>; {DATE}\n"
        + mail.border(host)
        + results("bimi.icloud.com", 'bimi=skipped reason="insufficient dmarc"')
        + results("dmarc.icloud.com", mail.dmarc)
        + results("dkim-verifier.icloud.com", mail.dkim)
        + results("spf.icloud.com", mail.spf)
        + mail.received_spf()
    )


def microsoft(mail):
    def hop(source, host, protocol="Microsoft SMTP Server id 15.20.6813.28"):
        return f"Received: from {source} by\n {host} with {protocol}; {DATE}\n"

    edge, store = f"DU6P191CA00{mail.number}", f"DU0P192MB17{mail.number}.EURP192.PROD.OUTLOOK.COM"
    inside = f"(2603:10a6:{mail.number}:53e::8)"
    return (
        hop(f"{store} {inside}", store, "HTTPS") * (mail.number % 2)
        + hop(f"{edge}.EURP191.PROD.OUTLOOK.COM {inside}", f"{store} {inside}")
        + hop(f"DB8.prod.protection.outlook.com {inside}", f"{edge}.outlook.office365.com {inside}")
        + f"Authentication-Results: {mail.spf};\n {mail.dkim};{mail.dmarc};compauth=pass\n"
        + mail.received_spf()
        + hop(f"out.{mail.domain} ({mail.client})", "DB8.mail.protection.outlook.com (10.23.9.1)")
    )


def unchecking(mail):
    return lmtp("mx.plain.example") + mail.border("mx.plain.example")


CHECKING = (
    *(rspamd, gmail, opendmarc, opendmarc_with_queue_id, opendmarc_in_sendmail, policyd_spf),
    *(fastmail, proton, icloud, microsoft),
)
