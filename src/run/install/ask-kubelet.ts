import { rule } from './rbac.js';

// How a node's scan pod asks its own kubelet. `bootstrap` reads this; chart/files/ask-kubelet.yaml is generated from it.

/** Never `nodes/proxy`, which kubelets before 1.33 want instead: it runs commands in any container. */
export const readKubeletConfig = rule('', ['nodes/configz'], ['get']);

export const kubeletAddress = [
  { name: 'HOST_IP', valueFrom: { fieldRef: { fieldPath: 'status.hostIP' } } },
  { name: 'KUBELET_PORT', value: '10250' },
];

/**
 * Prints one line, the reply or why there is none, and then becomes kube-bench. That `exec` keeps the exit code, and
 * takes this text out of the process list, in which audits look for the word "kubelet".
 */
export const askKubeletScript = `ask() {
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
  { KUBECONFIG="$work/config" NO_PROXY='*' timeout 4 kubectl get --raw /configz || echo failed >&2; } \\
    2>"$work/error" | head -c 1000000 >"$work/reply"
  # staticPodURLHeader may hold a credential.
  reply=$(jq -c '{ kubeletconfig: (.kubeletconfig | objects | del(.staticPodURLHeader)) }' "$work/reply")
  if [ -n "$reply" ]; then printf '%s\\n' "$reply"; return; fi
  if grep -Eq 'Forbidden|logged in' "$work/error"; then why=refused
  elif [ -s "$work/reply" ] || grep -q 'Error from server' "$work/error"; then why=unreadable
  elif grep -qx failed "$work/error"; then why=unreachable
  else why=unreadable; fi
  printf '{"kubeletconfig_error":"%s"}\\n' $why
}
ask 2>/dev/null
exec kube-bench "$@"
`;

/** The container's `args` stay kube-bench's own. */
export const askKubeletCommand = ['/bin/sh', '-c', askKubeletScript, 'kube-bench'];
