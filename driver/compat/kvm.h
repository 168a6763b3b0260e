/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CTAP_COMPAT_KVM_H
#define CTAP_COMPAT_KVM_H

#include <compat-probes.h>

/* KVM stops the TRBE for a guest. Newer ones must be told that it runs; older ones look. */
#ifdef HAVE_EXPORT_kvm_enable_trbe
#include <linux/kvm_host.h>
#else
#define kvm_enable_trbe()	do { } while (0)
#define kvm_disable_trbe()	do { } while (0)
#endif

#endif /* CTAP_COMPAT_KVM_H */
