# Made by `npm run generate` from src/run/install/ask-kubelet.ts.
container:
  command:
    - /bin/sh
    - -c
    - |
      ask() {
        for program in kubectl jq timeout; do command -v $program >/dev/null || return; done
        work=$(mktemp -d) || return
        case $HOST_IP in *:*) host="[$HOST_IP]" ;; *) host=$HOST_IP ;; esac
        # Most kubelets sign their own certificate.
        cat >"$work/config" <<END
      current-context: node
      contexts: [{ name: node, context: { cluster: node, user: pod } }]
      clusters: [{ name: node, cluster: { server: "https://$host:$KUBELET_PORT", insecure-skip-tls-verify: true } }]
      users: [{ name: pod, user: { tokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token } }]
      END
        { KUBECONFIG="$work/config" NO_PROXY='*' timeout 4 kubectl get --raw /configz || echo failed >&2; } \
          2>"$work/error" | head -c 1000000 >"$work/reply"
        # staticPodURLHeader may hold a credential.
        reply=$(jq -c '{ kubeletconfig: (.kubeletconfig | objects | del(.staticPodURLHeader)) }' "$work/reply")
        if [ -n "$reply" ]; then printf '%s\n' "$reply"; return; fi
        if grep -Eq 'Forbidden|logged in' "$work/error"; then why=refused
        elif [ -s "$work/reply" ] || grep -q 'Error from server' "$work/error"; then why=unreadable
        elif grep -qx failed "$work/error"; then why=unreachable
        else why=unreadable; fi
        printf '{"kubeletconfig_error":"%s"}\n' $why
      }
      ask 2>/dev/null
      exec kube-bench "$@"
    - kube-bench
  env:
    - name: HOST_IP
      valueFrom:
        fieldRef:
          fieldPath: status.hostIP
    - name: KUBELET_PORT
      value: "10250"
rules:
  - apiGroups:
      - ""
    resources:
      - nodes/configz
    verbs:
      - get
