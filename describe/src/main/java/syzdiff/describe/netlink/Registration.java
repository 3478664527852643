package syzdiff.describe.netlink;

import java.util.List;
import java.util.Optional;
import syzdiff.describe.kernel.StaticValue;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.UnitTypes;

/** Something that the kernel hands netlink messages to. */
sealed interface Registration {
  UnitTypes unit();

  /** The functions that it points to, also through the tables that it points to. */
  List<Symbol> handlers();

  default String path() {
    return unit().unit().path();
  }

  /** The structs that register something, by their tags. */
  enum Tag {
    QDISC("Qdisc_ops"),
    FILTER("tcf_proto_ops"),
    ACTION("tc_action_ops"),
    LINK("rtnl_link_ops"),
    LINK_FAMILY("rtnl_af_ops"),
    DEVICE("net_device_ops"),
    ENCAPSULATION("lwtunnel_encap_ops"),
    EXPRESSION("nft_expr_type"),
    OBJECT("nft_object_type"),
    CHAIN("nft_chain_type"),
    SET("nft_set_type"),
    SUBSYSTEM("nfnetlink_subsystem"),
    GENERIC("genl_family"),
    XFRM("xfrm_link");

    final String struct;

    Tag(String struct) {
      this.struct = struct;
    }
  }

  /** A variable with one of those types, or an array of them. */
  record OpsTable(
      Tag tag, String variable, StaticValue value, UnitTypes unit, List<Symbol> handlers)
      implements Registration {
    Optional<Symbol> function(String member) {
      return value.field(member).symbol();
    }

    String text(String member) {
      return value.field(member).string();
    }
  }

  /** The handlers of one type of rtnetlink message. Both constants are as the source has them. */
  record RouteHandler(
      String family, String type, Optional<Symbol> request, Optional<Symbol> dump, UnitTypes unit)
      implements Registration {
    @Override
    public List<Symbol> handlers() {
      return List.of(request, dump).stream().flatMap(Optional::stream).toList();
    }
  }
}
