! Uses the Fortran module for test_fortran.py: driver ADDRESS.
program driver
  use, intrinsic :: iso_fortran_env, only: int8, real32, real64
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
  call scene%create("green", scast_array(xyz(:, 1:1)), &
                    style=[scast_arg("texture", "strip"), scast_arg("frame", 1), &
                           scast_arg("size_px", 4000), scast_arg("layer", 1)])
  call scene%screenshot("a.png", [scast_arg("size", [32, 16])])

  call table%set("charge", scast_array(xyz(1, :)))
  call table%set("element", scast_array(["C ", "O ", "Cl", "  "]))
  call table%set("charge", scast_array(xyz(2, :)))
  call scene%create("molecule", scast_array(xyz), direction=scast_array(xyz), data=table, &
                    text=scast_array(["a", "b", "c", "d"]), weight=scast_array(xyz(1, :)), &
                    mirror_x=scast_array(xyz(1, :) > 5), opacity=scast_array(xyz(1, :)/10), &
                    pairs=scast_array(reshape([0, 1, 2, 3], [2, 2])), &
                    links=[scast_arg("shape", "rod")], &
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

  call scene%create("bad", scast_array(xyz), value=scast_array([1, 2, 3]), stat=stat)
  call report("count")
  call scene%create("bad", scast_array(padded), stat=stat)
  call report("transposed")
  call scene%create("bad", scast_array(xyz(1, :), xyz(2, :3)), stat=stat)
  call report("lengths")
  call scene%update("rows", scast_array(xyz), offset=-1, stat=stat)
  call report("offset")
  call scene%call("view", [scast_arg("title", repeat("a", 1025))], stat)
  call report("text")
  call scene%update("rows", style=[scast_arg("sequence", [(i, i=1, 1025)])], stat=stat)
  call report("numbers")
  call scene%create("bad", scast_array(xyz), style=[scast_arg("siez", 1)], stat=stat)
  call report("typo")
  call scene%update("absent", scast_array(xyz))
  call scene%close(stat)
  call report("close")

  do i = 1, 3
    call scene%send("step")
  end do

contains

  subroutine report(label)
    character(len=*), intent(in) :: label
    print "(a, 1x, i0, 1x, a)", label, stat, scene%error
  end subroutine
end program
