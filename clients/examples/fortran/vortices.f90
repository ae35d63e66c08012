! Three point vortices stir a disc of dye.
! Usage: vortices [HOST:PORT [PICTURE.png]]
program vortices
  use spritecast
  implicit none
  integer, parameter :: dp = kind(1d0), n = 60000, steps = 200
  real(dp), parameter :: dt = 0.02_dp, golden_angle = 2.399963229728653_dp
  real(dp), save :: x(n), y(n)
  real(dp) :: cores(3, 3) = reshape([-0.5, 0.0, 0.0, 0.5, 0.1, 0.0, 0.0, -0.6, 0.0], [3, 3])
  character(len=4096) :: address = "127.0.0.1:7733", picture = ""
  type(scast_scene) :: scene
  integer :: i, stat

  if (command_argument_count() > 0) call get_command_argument(1, address)
  if (command_argument_count() > 1) call get_command_argument(2, picture)
  do i = 1, n
    x(i) = sqrt(real(i, dp)/n)*cos(i*golden_angle)
    y(i) = sqrt(real(i, dp)/n)*sin(i*golden_angle)
  end do

  call scene%connect(address)
  call scene%create("dye", scast_array(x, y), value=scast_array(x), &
                    style=[scast_arg("size", 0.02), scast_arg("colormap", "coolwarm")])
  call scene%create("cores", scast_array(cores), &
                    style=[scast_arg("size", 0.06), scast_arg("color", "#101018"), &
                           scast_arg("layer", 1)])
  call scene%call("camera", [scast_arg("rect", [-1.2, -1.42, 2.4, 2.4]), &
                             scast_arg("flip_y", .false.)])

  do i = 1, steps
    call advance(x, y, cores(1, :), cores(2, :))
    call advance(cores(1, :), cores(2, :), (cores(1, :)), (cores(2, :)))
    call scene%update("dye", scast_array(x, y))
    call scene%update("cores", scast_array(cores))
    call scene%send("step")
  end do

  if (picture /= "") call scene%screenshot(picture, [scast_arg("supersample", 2)])
  call scene%close(stat)
  if (stat /= scast_ok) stop 1

contains

  ! Moves points in the flow of softened vortices at (cx, cy).
  subroutine advance(px, py, cx, cy)
    real(dp), intent(inout) :: px(:), py(:)
    real(dp), intent(in) :: cx(:), cy(:)
    real(dp) :: rate
    integer :: j, k
    do k = 1, size(cx)
      do j = 1, size(px)
        rate = 0.2_dp*dt/((px(j) - cx(k))**2 + (py(j) - cy(k))**2 + 0.05_dp)
        px(j) = px(j) - rate*(py(j) - cy(k))
        py(j) = py(j) + rate*(px(j) - cx(k))
      end do
    end do
  end subroutine
end program
