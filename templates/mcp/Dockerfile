# The image of `b2c mcp run --runtime docker`. To extend it, build FROM it, keep its entrypoint,
# and pass your image with --image.
ARG BASE=node:22-bookworm-slim
FROM ${BASE}

# A base that has them all needs no network to build.
RUN for program in iptables-restore setpriv perl python3 git; do \
      command -v "$program" >/dev/null && continue; \
      apt-get update \
        && apt-get install --yes --no-install-recommends ca-certificates git iptables perl-base python3 python3-venv util-linux \
        && rm -rf /var/lib/apt/lists/*; \
      exit; \
    done

RUN useradd --uid 10001 --user-group --no-create-home --home-dir /var/tmp mcpuser \
    && mkdir -p /opt/mcp /var/tmp \
    && chmod 1777 /var/tmp
COPY entrypoint.sh /usr/local/lib/mcp-entrypoint.sh
RUN chmod 755 /usr/local/lib/mcp-entrypoint.sh

ENTRYPOINT ["/usr/local/lib/mcp-entrypoint.sh"]
CMD []
