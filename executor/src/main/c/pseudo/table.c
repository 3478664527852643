#include "pseudo/table.h"

#include <string.h>

#include "pseudo/btf.h"
#include "pseudo/cgroup.h"
#include "pseudo/connection.h"
#include "pseudo/device.h"
#include "pseudo/ethernet.h"
#include "pseudo/fuse.h"
#include "pseudo/fuse_server.h"
#include "pseudo/hid.h"
#include "pseudo/ieee80211.h"
#include "pseudo/images.h"
#include "pseudo/kvm.h"
#include "pseudo/kvm_machine.h"
#include "pseudo/open.h"
#include "pseudo/pattern.h"
#include "pseudo/process.h"
#include "pseudo/requests.h"
#include "pseudo/sockets.h"
#include "pseudo/traffic.h"
#include "pseudo/tree.h"
#include "pseudo/uring.h"
#include "pseudo/usb.h"
#include "pseudo/values.h"
#include "pseudo/vhci.h"
#include "runtime/system.h"

// On amd64 a function may be given more arguments than it takes.
#define ENTRY(function) {#function, (pseudo_call)(void (*)(void))function}

static const struct {
	const char *name;
	pseudo_call call;
} pseudo_calls[] = {
	ENTRY(syz_80211_inject_frame),
	ENTRY(syz_80211_join_ibss),
	ENTRY(syz_btf_id_by_name),
	ENTRY(syz_clone),
	ENTRY(syz_clone3),
	ENTRY(syz_connect_pair),
	ENTRY(syz_create_resource),
	ENTRY(syz_device_add),
	ENTRY(syz_device_attributes),
	ENTRY(syz_emit_ethernet),
	ENTRY(syz_emit_vhci),
	ENTRY(syz_extract_tcp_res),
	ENTRY(syz_fuse_answer),
	ENTRY(syz_fuse_handle_req),
	ENTRY(syz_fuse_mount),
	ENTRY(syz_genetlink_get_family_id),
	ENTRY(syz_hid_create),
	ENTRY(syz_init_net_socket),
	ENTRY(syz_io_uring_complete),
	ENTRY(syz_io_uring_modify_offsets),
	ENTRY(syz_io_uring_setup),
	ENTRY(syz_io_uring_submit),
	ENTRY(syz_join_cgroup),
	ENTRY(syz_kvm_add_vcpu),
	ENTRY(syz_kvm_assert_syzos_kvm_exit),
	ENTRY(syz_kvm_assert_syzos_uexit),
	ENTRY(syz_kvm_setup_cpu),
	ENTRY(syz_kvm_setup_syzos_vm),
	ENTRY(syz_memcpy_off),
	ENTRY(syz_mount_again),
	ENTRY(syz_mount_image),
	ENTRY(syz_net_traffic),
	ENTRY(syz_netlink_send),
	ENTRY(syz_netlink_use),
	ENTRY(syz_open_dev),
	ENTRY(syz_open_glob),
	ENTRY(syz_open_procfs),
	ENTRY(syz_open_pts),
	ENTRY(syz_pidfd_open),
	ENTRY(syz_pkey_set),
	ENTRY(syz_read_part_table),
	ENTRY(syz_read_tree),
	ENTRY(syz_sctp_inject),
	ENTRY(syz_usb_connect),
	ENTRY(syz_usb_connect_ath9k),
	ENTRY(syz_usb_control_io),
	ENTRY(syz_usb_disconnect),
	ENTRY(syz_usb_ep_read),
	ENTRY(syz_usb_ep_write),
};

pseudo_call pseudo_call_find(const char *name)
{
	for (size_t i = 0; i < COUNT(pseudo_calls); i++) {
		if (strcmp(pseudo_calls[i].name, name) == 0)
			return pseudo_calls[i].call;
	}
	return NULL;
}
