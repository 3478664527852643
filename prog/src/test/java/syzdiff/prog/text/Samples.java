package syzdiff.prog.text;

import syzdiff.prog.syzlang.Sources;
import syzdiff.prog.types.Target;

/** Small descriptions, and a program that uses every piece of the syntax. */
final class Samples {
  static final Target TARGET =
      Sources.compile(
          """
          resource h[int32]: -1
          colours = "red", "blue"
          syz_make() h
          syz_pair(p ptr[out, pair])
          syz_take(a h, b intptr)
          syz_send(p ptr[in, array[int8]], n len[p])
          syz_recv(p buffer[out])
          syz_name(p ptr[in, filename], c ptr[in, string[colours]])
          syz_map(v vma, n len[v])
          syz_image(p ptr[in, compressed_image])
          syz_packet(p ptr[in, packet])
          syz_list(p ptr[in, node])
          syz_many(p ptr[in, array[array[int64, 100000]]])
          syz_never() (disabled)
          pair {
            a h
            b h
          }
          header {
            magic const[0x7e, int8]
            size len[packet, int8]
          }
          packet {
            header header
            kind int8
            extra int16 (if[value[kind] == 1])
            port proc[100, 4, int16]
            reserved array[const[0, int32], 2]
            body array[body]
          } [packed]
          body [
            number int32
            name array[int8, 4]
          ]
          node {
            next ptr[in, node, opt]
          }
          """);

  static final String PROGRAM =
      """
      r0 = syz_make() (fail_nth: 3)
      syz_pair(&(0x7f0000000000)={<r1=>0xffffffffffffffff, 0xffffffffffffffff})
      syz_take(r0/2+7, 0xffffffffffffffff) (async, rerun: 32)
      syz_send(&(0x7f0000000040)="00ff", 0x2)
      syz_send(&(0x7f0000000040)='ab\\x00'/100, 0x64)
      syz_send(&(0x7f0000000040)=ANY=[@ANYBLOB="01", @ANYRESDEC=r1, @ANYRES32=<r2=>0x0], 0x19)
      syz_take(r2, 0x0)
      syz_send(0xfffffffffffffffe, 0x0)
      syz_recv(&(0x7f0000000080)=""/64)
      syz_name(&(0x7f00000000c0)='./a\\n\\'\\\\\\xff\\x00', &(0x7f0000000100)='blue\\x00')
      syz_map(&(0x7f0000001000/0x2000)=nil, 0x2000)
      syz_image(&(0x7f0000000140)="$eJwDAAAAAAE=")
      syz_packet(&(0x7f0000000180)={{0x7e, 0x0}, 0x1, @value=0x5, 0x3, '\\x00', [@number, @name='ab\\x00']})
      syz_list(&(0x7f00000001c0))
      """;

  private Samples() {}
}
