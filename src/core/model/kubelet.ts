/** Why a node's scan does not hold its running kubelet's settings. */
export const unconfirmedWords = {
  not_asked: {
    cause: 'the scan did not ask the kubelet',
    cure: "Upgrade the chart or run bootstrap again. For a saved file, add the kubelet's /configz reply to it.",
  },
  refused: {
    cause: 'the kubelet refused the scan pod',
    cure: "Asking the kubelet needs Kubernetes 1.33 or later, and get on nodes/configz for the scanner's account.",
  },
  unauthenticated: {
    cause: "the kubelet did not accept the scan pod's token",
    cure: "Turn on the kubelet's authentication.webhook, and check that it reaches the API server.",
  },
  disabled: {
    cause: 'the kubelet does not serve its settings',
    cure: "Turn on the kubelet's enableDebuggingHandlers.",
  },
  failing: {
    cause: 'the kubelet answered with an error',
    cure: "Check that the kubelet reaches the API server, which reviews the scan pod's token.",
  },
  unreachable: {
    cause: 'the kubelet did not answer',
    cure: "Let scan pods reach their own node's port 10250.",
  },
  untrusted: {
    cause: "the certificate on the kubelet's port could not be verified",
    cure: "Check that the kubelet holds that port, and that its certificate has not expired. If a CA of your own signs it, save that CA as a .crt file in the node's /var/lib/kubelet/pki.",
  },
  unreadable: {
    cause: "the kubelet's reply was no configuration",
    cure: "Check that scanner.kubeletPort is the kubelet's port.",
  },
};
export type Unconfirmed = keyof typeof unconfirmedWords;

export const kubeletAnswers = ['confirmed', ...(Object.keys(unconfirmedWords) as Unconfirmed[])] as const;
export type KubeletAnswer = (typeof kubeletAnswers)[number];
