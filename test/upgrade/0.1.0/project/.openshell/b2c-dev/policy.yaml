# What this sandbox may do, at safety level READ_ONLY. Made by `b2c setup openshell`.
# A request passes if an allow rule matches it and no deny rule does. A GET rule covers HEAD.
# In a path, * is one segment, ** any number, {a,b} either, and [Aa] a letter in either case.
# If you edit this file it is kept, and flags no longer change it. `b2c policy diff` shows what an edit means.
version: 1
filesystem_policy:
  include_workdir: true
  read_only: [/usr, /lib, /etc, /app, /var/log, /proc, /dev/urandom, /opt]
  read_write: [/sandbox, /tmp, /dev/null]
landlock:
  compatibility: best_effort

network_policies:

  b2c_instance:
    name: b2c_instance
    binaries:
      - { path: /opt/b2c/libexec/node }
    endpoints:
      # SFCC_PASSWORD may be sent here.
      - host: dev.example.com
        port: 443
        protocol: rest
        enforcement: enforce
        path: "/on/demandware.servlet/webdav/**"
        credential_binding: { provider: b2c-dev-webdav }
        rules:
          # WebDAV: reads
          - allow: { method: PROPFIND, path: "/on/demandware.servlet/webdav/**" }
          # As on the whole host
          - allow: { method: GET, path: "/on/demandware.servlet/webdav/**" }
      # SFCC_PASSWORD may be sent here.
      - host: dev.example.com
        port: 443
        protocol: rest
        enforcement: enforce
        path: /on/demandware.servlet/WFS/Studio/Sites/mock/demandware-mock.zip
        credential_binding: { provider: b2c-dev-webdav }
        rules:
          # As on the whole host
          - allow: { method: GET, path: /on/demandware.servlet/WFS/Studio/Sites/mock/demandware-mock.zip }
      # SFCC_PASSWORD may be sent here.
      - host: dev.example.com
        port: 443
        protocol: rest
        enforcement: enforce
        path: "/s/-/dw/debugger/**"
        credential_binding: { provider: b2c-dev-webdav }
        rules:
          # As on the whole host
          - allow: { method: GET, path: "/s/-/dw/debugger/**" }
      # The whole host, without a secret. Its deny rules hold for the endpoints above too.
      - host: dev.example.com
        port: 443
        protocol: rest
        enforcement: enforce
        rules:
          # Storefront: reads
          - allow: { method: GET, path: "/**" }
          - allow: { method: OPTIONS, path: "/**" }
        deny_rules:
          # Never: a secret in the path
          - { method: "*", path: "/**/*{\\[CREDENTIAL\\],%5BCREDENTIAL%5D}*" }
          - { method: "*", path: "/**/*{\\[CREDENTIAL\\],%5BCREDENTIAL%5D}*/**" }
          # OCAPI: no credential for it
          - { method: GET, path: "/{s/*/dw,dw}/{data,shop,meta}/**", query: { method: "**" } }
          - { method: OPTIONS, path: "/{s/*/dw,dw}/{data,shop,meta}/**", query: { method: "**" } }
          - { method: GET, path: "/{s/*/dw,dw}/{data,shop,meta}/**" }
          - { method: OPTIONS, path: "/{s/*/dw,dw}/{data,shop,meta}/**" }
          # Debugger: writes (eval, a GET that runs script)
          - { method: GET, path: "/{[Ss]/*/[Dd][Ww],[Dd][Ww]}/[Dd][Ee][Bb][Uu][Gg][Gg][Ee][Rr]/**/*[Ee][Vv][Aa][Ll]*" }
          - { method: GET, path: "/{[Ss]/*/[Dd][Ww],[Dd][Ww]}/[Dd][Ee][Bb][Uu][Gg][Gg][Ee][Rr]/**/*[Ee][Vv][Aa][Ll]*/**" }
          - { method: OPTIONS, path: "/{[Ss]/*/[Dd][Ww],[Dd][Ww]}/[Dd][Ee][Bb][Uu][Gg][Gg][Ee][Rr]/**/*[Ee][Vv][Aa][Ll]*" }
          - { method: OPTIONS, path: "/{[Ss]/*/[Dd][Ww],[Dd][Ww]}/[Dd][Ee][Bb][Uu][Gg][Gg][Ee][Rr]/**/*[Ee][Vv][Aa][Ll]*/**" }

  b2c_docs:
    name: b2c_docs
    binaries:
      - { path: /opt/b2c/libexec/node }
    endpoints:
      - host: developer.salesforce.com
        port: 443
        protocol: rest
        enforcement: enforce
        rules:
          # Documentation: reads
          - allow: { method: GET, path: "/docs/**" }
      - host: salesforcecommercecloud.github.io
        port: 443
        protocol: rest
        enforcement: enforce
        rules:
          # Documentation: reads
          - allow: { method: GET, path: "/b2c-developer-tooling/**" }

  b2c_additional:
    name: b2c_additional
    binaries:
      - { path: "/**" }
    endpoints:
      - host: docs.example.com
        port: 443
        protocol: rest
        enforcement: enforce
        allow_encoded_slash: true
        rules:
          # Extra host: reads
          - allow: { method: GET, path: "/**" }
          - allow: { method: OPTIONS, path: "/**" }
          - allow: { method: PROPFIND, path: "/**" }
