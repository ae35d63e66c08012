! Uses the Fortran module for test_fortran.py: driver ADDRESS.
program driver
  use, intrinsic :: iso_fortran_env, only: int8, int32, int64, real32, real64
  use spritecast
  implicit none
  type :: atom
    integer :: tag
    real(real64) :: x, yz(2)
  end type
  type(atom) :: atoms(4)
  type(scast_scene) :: scene, other
  type(scast_data) :: table
  character(len=100) :: address
  character(len=7) :: name
  real(real64) :: xyz(3, 4), padded(5, 8)
  real(real32) :: planes(4, 3)
  integer(int8) :: pixels(3, 2, 1)
  type(scast_arg) :: two(2), one
  integer(int64), parameter :: odd = 2_int64**53 + 1
  real(real32) :: strange(4)
  double precision :: wide(2, 4)
  integer :: i, stat

  call get_command_argument(1, address)
  call scene%connect(address, token="a-long-enough-secret", timeout=60, stat=stat)
  call report("connect")
  call scene%call("clock", [scast_arg("rate", 0)])

  xyz = reshape([(i, i=1, 12)], [3, 4])
  padded = -1
  padded(1:5:2, 8:1:-2) = xyz
  planes = real(transpose(xyz), real32)
  atoms = [(atom(-1, xyz(1, i), xyz(2:3, i)), i=1, 4)]
  call scene%create("double", scast_array(xyz))
  call scene%create("single", scast_array(transpose(planes)))
  call scene%create("section", scast_array(padded(1:5:2, 8:1:-2)))
  call scene%create("separate", scast_array(planes(:, 1), planes(:, 2), planes(:, 3)))
  call scene%create("components", scast_array(atoms%x, atoms%yz(1), atoms%yz(2)))
  call scene%create("flat", scast_array(xyz(1, :), xyz(2, :)))
  call scene%create("empty", scast_array(xyz(:, :0)))

  pixels = 0
  pixels(2, 2, 1) = -1
  call scene%texture("strip", pixels, [scast_arg("columns", 2)])
  call scene%texture("grid", values=scast_array( &
                     reshape([0., 1., 2., 3., 4., 5., 6., 7., 8., 15.], [5, 2])))
  call scene%create("field", scast_array(reshape([40., 0.], [2, 1])), &
                    style=[scast_arg("texture", "grid"), scast_arg("colormap", "gray"), &
                           scast_arg("space", "screen"), scast_arg("anchor", [0., 0.]), &
                           scast_arg("layer", 9)])
  call scene%create("all", scast_array(xyz), size=scast_array(xyz(1, :)), &
                    color=scast_array(int(xyz, int8)), value=scast_array(planes(:, 2)), &
                    rotation=scast_array(xyz(3, :)), spin=scast_array([1, 2, 3, 4]), &
                    frame=scast_array([4, 3, 2, 1]), lifetime=scast_array(planes(:, 1) + 1), &
                    drift=scast_array(xyz(:, 4:1:-1)), &
                    style=[scast_arg("shape", "square  "), scast_arg("visible", .false.), &
                           scast_arg("opacity", 0.5), scast_arg("range", [1d0, 2d0]), &
                           scast_arg("colormap", reshape([1., 0., 0., 0., 0., 1.], [3, 2]))], &
                    transform=[scast_arg("scale", 2d0)])

  call scene%create("rows", scast_array(xyz), size_px=scast_array([1, 2, 3, 4]), &
                    style=[scast_arg("shape", "glow")])
  call scene%update("rows", scast_array(xyz(:, 4:4)), offset=0)
  call scene%append("rows", scast_array(xyz(:, 1:1)), size_px=scast_array([5]))
  call scene%update("rows", style=[scast_arg("shape")])
  call choose_by_keys("numbered", scast_array([odd, odd + 1, 3_int64, 4_int64]), &
                      scast_array([odd + 1]))
  call choose_by_keys("named", scast_array(["a", "b", "c", "d"]), scast_array(["b"]))
  call scene%create("green", scast_array(xyz(:, 1:1)), &
                    style=[scast_arg("texture", "strip"), scast_arg("frame", 1), &
                           scast_arg("size_px", 4000), scast_arg("layer", 1)])
  call scene%screenshot("a.png", [scast_arg("size", [32, 16])])

  call table%set("charge", scast_array(xyz(1, :)))
  call table%set("element", scast_array(["C ", "O ", "Cl", "  "]))
  call table%set("charge", scast_array(xyz(2, :)))
  call table%set("seen", scast_array(xyz(1, :)), times=.true.)
  call table%set("track", scast_array([7, 8, 9, 10]), missing=xyz(1, :) > 5)
  call scene%create("molecule", scast_array(xyz), direction=scast_array(xyz), data=table, &
                    text=scast_array(["a", "b", "c", "d"]), weight=scast_array(xyz(1, :)), &
                    mirror_x=scast_array(xyz(1, :) > 5), opacity=scast_array(xyz(1, :)/10), &
                    pairs=scast_array(reshape([0, 1, 2, 3], [2, 2])), &
                    links=[scast_arg("shape", "rod"), scast_arg("size", [5.0, 6.0])], &
                    triangles=scast_array(reshape([3, 1, 2], [3, 1])), &
                    faces=[scast_arg("value", [7.0])], &
                    style=[scast_arg("where", &
                                     [scast_arg("charge", [scast_arg("min", 3)]), &
                                      scast_arg("element", scast_arg("in", ["C", "O"]))]), &
                           scast_arg("layer", -1)])
  call scene%sync(stat)
  call report("sync")

  call scene%call("subscribe", scast_arg("events", ["control"]))
  call scene%call("control", [scast_arg("id", "dt"), scast_arg("type", "slider")])
  call other%connect(address, token="a-long-enough-secret", drop=.true., reconnect=.true.)
  call other%call("input", [scast_arg("type", "control"), scast_arg("id", "dt"), &
                            scast_arg("value", 0.5)])
  call other%close()
  name = scene%event(20.0)
  print "(5a, f4.2)", "event 0 ", name, " ", scene%answer_text("id"), " ", &
    scene%answer_number("value")
  print "(a, i0)", "quiet ", len(scene%event())
  call scene%call("get", [scast_arg("id", "molecule")])
  print "(a, *(1x, i0))", "pairs 0", nint(scene%answer_numbers("links.pairs"))
  print "(a, *(1x, i0))", "elements 0", nint(scene%answer_numbers("faces.triangles")), &
    nint(scene%answer_numbers("faces.value")), nint(scene%answer_numbers("links.size"))
  call scene%call("mesh", [scast_arg("id", "grain"), scast_arg("vertices", xyz), &
                           scast_arg("triangles", real(reshape([0, 1, 2, 0, 2, 3], [3, 2])))])
  call scene%call("stats")
  print "(a, i0)", "meshes 0 ", scene%answer_integer("meshes")

  call long_values()
  call strange_values()

  call scene%create("bad", scast_array(xyz), value=scast_array([1, 2, 3]), stat=stat)
  call report("count")
  call scene%create("bad", scast_array(padded), stat=stat)
  call report("transposed")
  call scene%create("bad", scast_array(xyz(1, :), xyz(2, :3)), stat=stat)
  call report("lengths")
  call scene%update("rows", scast_array(xyz), offset=-1, stat=stat)
  call report("offset")
  call scene%create("bad", scast_array(xyz), style=[scast_arg("siez", 1)], stat=stat)
  call report("typo")
  call scene%call("view", [scast_arg("plot", ["energy"])])
  call scene%send("step", [scast_arg("values", [scast_arg("energy", -2.5)])])
  call scene%call("series", [scast_arg("name", "energy")])
  two(1) = scast_arg("energy", 2*sum(scene%answer_numbers("values")))
  call scene%send("step", [scast_arg("values", two(:1))])
  call scene%update("absent", scast_array(xyz))
  call scene%close(stat)
  call report("close")

  call old_values()
  do i = 1, 3
    call scene%send("step")
  end do

contains

  subroutine choose_by_keys(id, keys, second)
    character(len=*), intent(in) :: id
    type(scast_array), intent(in) :: keys, second
    type(scast_data) :: data
    call data%set("k", keys)
    call scene%create(id, scast_array(xyz), data=data, style=[scast_arg("key", "k")])
    call scene%update(id, scast_array(xyz(:, 4:4)), keys=second)
  end subroutine

  ! It removes 2,000 rows three times, each in another way.
  subroutine long_values()
    type(scast_data) :: data
    call data%set("serial", scast_array([(odd + i, i=0, 6001)]))
    call data%set("name", scast_array([(repeat("b", 2), i=0, 6001)]))
    call scene%create("long", scast_array([(dble(i), i=0, 6001)], [(0d0, i=0, 6001)]), data=data)
    call scene%call("remove", [scast_arg("indices", [(int(i, int32), i=1, 2000)]), &
                               scast_arg("id", "long")])
    call scene%call("remove", [scast_arg("id", "long"), &
                               scast_arg("indices", [(int(i, int64), i=1, 2000)])])
    two = [scast_arg("id", "long"), scast_arg("indices", [(real(i), i=1, 2000)])]
    call scene%call("remove", two)
    one = scast_arg("not", [(odd + i, i=1, 3000)])
    call scene%update("long", style=[scast_arg("where", &
      [scast_arg("serial", [one, scast_arg("min", odd)]), &
       scast_arg("name", scast_arg("in", [character(len=9000) :: repeat("a", 4000), "", "bb"]))]), &
      scast_arg("text", repeat("c", 1025))])
    call scene%call("view", [scast_arg("title", repeat("d", 20000))], stat)
    call report("title")
    call scene%call("get", [scast_arg("id", "long")])
    print "(a, *(1x, i0))", "serials 0", scene%answer_integers("data.serial"), &
      scene%answer_integer("style.where.serial.min"), scene%answer_integer("absent")
  end subroutine

  ! The library keeps 64 MiB of the long values that were used, and all that were not. It is
  ! asked after `close`, so that nothing is sent.
  subroutine old_values()
    type(scast_arg) :: unused, steady
    integer(int64), allocatable :: megabyte(:)
    allocate (megabyte(2**17), source=0_int64)
    unused = scast_arg("unused", megabyte)
    steady = scast_arg("steady", megabyte)
    do i = 1, 70
      call scene%send("view", [steady, scast_arg("new", megabyte)], stat)
    end do
    call scene%send("view", [unused, steady], stat)
    call report("kept")
    call scene%send("view", [one], stat)
    call report("old")
  end subroutine

  ! A signalling NaN, a denormal, minus infinity and -1.5.
  subroutine strange_values()
    type(scast_data) :: data
    strange = transfer([integer(int32) :: 2141192192, 1, -8388608, -1077936128], strange)
    wide = 1
    wide(:, 1) = [huge(wide), tiny(wide)]
    call data%set("single", scast_array(strange))
    call scene%create("strange", scast_array(wide), data=data, &
                      style=[scast_arg("where", scast_arg("single", &
                                       [scast_arg("in", strange(2::2))]))])
    call scene%call("view", [scast_arg("a", strange), scast_arg("b", strange(1)), &
                             scast_arg("c", wide), scast_arg("d", wide(1, 1))], stat)
    call report("strange")
  end subroutine

  subroutine report(label)
    character(len=*), intent(in) :: label
    print "(a, 1x, i0, 1x, a)", label, stat, scene%error
  end subroutine
end program
