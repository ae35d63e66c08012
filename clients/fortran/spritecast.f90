! The spritecast client for Fortran 2008: a thin layer over the C library, spritecast.h.
!
! Every procedure takes an optional `stat`, which is 0 on success. Without it, a failure is written
! to standard error and the program carries on. Either way its text is left in `scene%error`.
module spritecast
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  private
  public :: scast_scene, scast_array, scast_arg
  public :: scast_ok, scast_invalid, scast_refused, scast_disconnected, scast_system

  integer, parameter :: scast_ok = 0, scast_invalid = 1, scast_refused = 2, &
                        scast_disconnected = 3, scast_system = 4
  integer(c_int), parameter :: is_nil = 0, is_bool = 1, is_number = 2, is_text = 3, &
                               is_vector = 4, is_rows = 5
  integer(c_int), parameter :: absent = 0, f32 = 1, f64 = 2, u8 = 3
  integer, parameter :: room = 1024

  type :: scast_scene
    character(len=:), allocatable :: error
    type(c_ptr), private :: client = c_null_ptr
    character(len=:), allocatable, private :: misuse, printed
  contains
    procedure :: connect, create, update, append, texture, send, sync, screenshot
    procedure :: call => call_method
    procedure :: close => close_scene
  end type

  ! A packed copy of one column. The calls cannot take class(*) arrays instead, since gfortran
  ! silently passes the wrong numbers for a component of an array, such as atoms%x.
  type :: scast_array
    private
    real(c_float), allocatable :: singles(:, :)
    real(c_double), allocatable :: doubles(:, :)
    integer(c_int8_t), allocatable :: bytes(:, :)
  end type

  interface scast_array
    module procedure single_table, double_table, byte_table, single_lanes, double_lanes, &
      integer_lane
  end interface

  ! A named value. Its storage is fixed because gfortran leaks allocatable components of function
  ! results in an array constructor, which is how lists of these are written.
  type :: scast_arg
    private
    character(kind=c_char, len=64) :: key = c_null_char
    character(kind=c_char, len=room + 1) :: text = c_null_char
    real(c_double) :: numbers(room) = 0
    integer(c_int) :: kind = is_nil
    integer :: rows = 0, width = 0
    logical :: valid = .true.
  end type

  interface scast_arg
    module procedure nil_arg, scalar_arg, single_vector, double_vector, integer_vector, &
      single_rows, double_rows
  end interface

  ! These mirror the structs of spritecast.h.
  type, bind(c) :: c_arg
    type(c_ptr) :: key = c_null_ptr
    integer(c_int) :: kind = is_nil
    real(c_double) :: number = 0
    type(c_ptr) :: data = c_null_ptr
    integer(c_size_t) :: rows = 0, width = 0
  end type

  type, bind(c) :: c_array
    type(c_ptr) :: data = c_null_ptr
    integer(c_int) :: type = absent, width = 0
    integer(c_intptr_t) :: stride = 0, inner_stride = 0
  end type

  type, bind(c) :: c_object
    type(c_ptr) :: id = c_null_ptr
    integer(c_size_t) :: count = 0
    type(c_array) :: position, x, y, z, size, size_px, color, value, rotation, spin, frame, &
                     lifetime, drift, indices
    type(c_ptr) :: style = c_null_ptr, transform = c_null_ptr
  end type

  type, bind(c) :: c_image
    type(c_ptr) :: id, image = c_null_ptr
    integer(c_size_t) :: image_size = 0
    type(c_ptr) :: pixels
    integer(c_size_t) :: width, height, channels
    type(c_ptr) :: args
  end type

  type, bind(c) :: c_options
    type(c_ptr) :: address = c_null_ptr, token = c_null_ptr
    real(c_double) :: timeout = 0
  end type

  abstract interface
    integer(c_int) function with_client(client) bind(c)
      import
      type(c_ptr), value :: client
    end function
    integer(c_int) function with_descriptor(client, descriptor) bind(c)
      import
      type(c_ptr), value :: client, descriptor
    end function
    integer(c_int) function with_args(client, text, args) bind(c)
      import
      type(c_ptr), value :: client, args
      character(kind=c_char), intent(in) :: text(*)
    end function
  end interface

  procedure(with_client), bind(c, name="scast_sync") :: c_sync
  procedure(with_client), bind(c, name="scast_close") :: c_close
  procedure(with_descriptor), bind(c, name="scast_create") :: c_create
  procedure(with_descriptor), bind(c, name="scast_update") :: c_update
  procedure(with_descriptor), bind(c, name="scast_append") :: c_append
  procedure(with_descriptor), bind(c, name="scast_texture") :: c_texture
  procedure(with_args), bind(c, name="scast_call") :: c_call
  procedure(with_args), bind(c, name="scast_send") :: c_send
  procedure(with_args), bind(c, name="scast_screenshot") :: c_screenshot

  interface
    type(c_ptr) function c_connect(options) bind(c, name="scast_connect")
      import
      type(c_options), intent(in) :: options
    end function
    integer(c_int) function c_update_rows(client, object, offset) bind(c, name="scast_update_rows")
      import
      type(c_ptr), value :: client, object
      integer(c_size_t), value :: offset
    end function
    type(c_ptr) function c_error() bind(c, name="scast_error")
      import
    end function
    integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  ! ---- Calls ----

  ! Connects, after closing any earlier connection.
  subroutine connect(scene, address, token, timeout, stat)
    class(scast_scene), intent(inout) :: scene
    character(len=*), intent(in), optional :: address, token
    integer, intent(in), optional :: timeout
    integer, intent(out), optional :: stat
    character(kind=c_char, len=:), allocatable, target :: c_address, c_token
    type(c_options) :: options
    integer :: ignored
    call scene%close(ignored)
    if (present(address)) options%address = c_text(address, c_address)
    if (present(token)) options%token = c_text(token, c_token)
    if (present(timeout)) options%timeout = timeout
    scene%client = c_connect(options)
    call report(scene, merge(scast_ok, scast_disconnected, c_associated(scene%client)), stat)
  end subroutine

  subroutine close_scene(scene, stat)
    class(scast_scene), intent(inout) :: scene
    integer, intent(out), optional :: stat
    call report(scene, c_close(scene%client), stat)
    scene%client = c_null_ptr
  end subroutine

  subroutine sync(scene, stat)
    class(scast_scene), intent(inout) :: scene
    integer, intent(out), optional :: stat
    call report(scene, c_sync(scene%client), stat)
  end subroutine

  subroutine create(scene, id, position, size, size_px, color, value, rotation, spin, frame, &
                    lifetime, drift, style, transform, stat)
    class(scast_scene), intent(inout) :: scene
    character(len=*), intent(in) :: id
    type(scast_array), intent(in) :: position
    type(scast_array), intent(in), optional :: size, size_px, color, value, rotation, spin, frame, &
                                               lifetime, drift
    type(scast_arg), intent(in), optional :: style(:), transform(:)
    integer, intent(out), optional :: stat
    call put(scene, c_create, id, position, size, size_px, color, value, rotation, spin, frame, &
             lifetime, drift, style, transform, stat)
  end subroutine

  ! With `offset`, changes only the rows that follow the first `offset` rows.
  subroutine update(scene, id, position, size, size_px, color, value, rotation, spin, frame, &
                    lifetime, drift, style, transform, offset, stat)
    class(scast_scene), intent(inout) :: scene
    character(len=*), intent(in) :: id
    type(scast_array), intent(in), optional :: position, size, size_px, color, value, rotation, &
                                               spin, frame, lifetime, drift
    type(scast_arg), intent(in), optional :: style(:), transform(:)
    integer, intent(in), optional :: offset
    integer, intent(out), optional :: stat
    call put(scene, c_update, id, position, size, size_px, color, value, rotation, spin, frame, &
             lifetime, drift, style, transform, stat, offset)
  end subroutine

  subroutine append(scene, id, position, size, size_px, color, value, rotation, spin, frame, &
                    lifetime, drift, stat)
    class(scast_scene), intent(inout) :: scene
    character(len=*), intent(in) :: id
    type(scast_array), intent(in) :: position
    type(scast_array), intent(in), optional :: size, size_px, color, value, rotation, spin, frame, &
                                               lifetime, drift
    integer, intent(out), optional :: stat
    call put(scene, c_append, id, position, size, size_px, color, value, rotation, spin, frame, &
             lifetime, drift, stat=stat)
  end subroutine

  ! pixels(channel, x, y) holds bytes, 3 or 4 a pixel, with y counted from the top.
  subroutine texture(scene, id, pixels, args, stat)
    class(scast_scene), intent(inout) :: scene
    character(len=*), intent(in) :: id
    integer(c_int8_t), intent(in), contiguous, target :: pixels(:, :, :)
    type(scast_arg), intent(in), optional, target :: args(:)
    integer, intent(out), optional :: stat
    character(kind=c_char, len=:), allocatable, target :: c_id
    type(c_arg), allocatable, target :: list(:)
    type(c_image), target :: image
    image = c_image(id=c_text(id, c_id), pixels=c_null_ptr, channels=size(pixels, 1), &
                    width=size(pixels, 2), height=size(pixels, 3), args=c_args(scene, args, list))
    if (size(pixels) > 0) image%pixels = c_loc(pixels)
    if (usable(scene, stat)) call report(scene, c_texture(scene%client, c_loc(image)), stat)
  end subroutine

  ! Any other method that changes the scene. `call` waits for the answer; `send` does not.
  subroutine call_method(scene, method, args, stat)
    class(scast_scene), intent(inout) :: scene
    character(len=*), intent(in) :: method
    type(scast_arg), intent(in), optional, target :: args(:)
    integer, intent(out), optional :: stat
    call invoke(scene, c_call, method, args, stat)
  end subroutine

  subroutine send(scene, method, args, stat)
    class(scast_scene), intent(inout) :: scene
    character(len=*), intent(in) :: method
    type(scast_arg), intent(in), optional, target :: args(:)
    integer, intent(out), optional :: stat
    call invoke(scene, c_send, method, args, stat)
  end subroutine

  subroutine screenshot(scene, path, args, stat)
    class(scast_scene), intent(inout) :: scene
    character(len=*), intent(in) :: path
    type(scast_arg), intent(in), optional, target :: args(:)
    integer, intent(out), optional :: stat
    call invoke(scene, c_screenshot, path, args, stat)
  end subroutine

  subroutine invoke(scene, action, text, args, stat)
    class(scast_scene), intent(inout) :: scene
    procedure(with_args) :: action
    character(len=*), intent(in) :: text
    type(scast_arg), intent(in), optional, target :: args(:)
    integer, intent(out), optional :: stat
    type(c_arg), allocatable, target :: list(:)
    type(c_ptr) :: first
    first = c_args(scene, args, list)
    if (usable(scene, stat)) &
      call report(scene, action(scene%client, trim(text)//c_null_char, first), stat)
  end subroutine

  subroutine put(scene, action, id, position, size, size_px, color, value, rotation, spin, frame, &
                 lifetime, drift, style, transform, stat, offset)
    class(scast_scene), intent(inout) :: scene
    procedure(with_descriptor) :: action
    character(len=*), intent(in) :: id
    type(scast_array), intent(in), optional, target :: position, size, size_px, color, value, &
                                                       rotation, spin, frame, lifetime, drift
    type(scast_arg), intent(in), optional, target :: style(:), transform(:)
    integer, intent(out), optional :: stat
    integer, intent(in), optional :: offset
    character(kind=c_char, len=:), allocatable, target :: c_id
    type(c_arg), allocatable, target :: style_list(:), transform_list(:)
    type(c_object), target :: object
    integer(c_size_t) :: count

    count = -1
    object%position = c_column(scene, "position", position, count)
    object%size = c_column(scene, "size", size, count)
    object%size_px = c_column(scene, "size_px", size_px, count)
    object%color = c_column(scene, "color", color, count)
    object%value = c_column(scene, "value", value, count)
    object%rotation = c_column(scene, "rotation", rotation, count)
    object%spin = c_column(scene, "spin", spin, count)
    object%frame = c_column(scene, "frame", frame, count)
    object%lifetime = c_column(scene, "lifetime", lifetime, count)
    object%drift = c_column(scene, "drift", drift, count)
    object%count = max(count, 0_c_size_t)
    object%id = c_text(id, c_id)
    object%style = c_args(scene, style, style_list)
    object%transform = c_args(scene, transform, transform_list)
    if (present(offset)) then
      if (offset < 0) scene%misuse = "offset: it is negative"
    end if

    if (.not. usable(scene, stat)) return
    if (present(offset)) then
      call report(scene, c_update_rows(scene%client, c_loc(object), int(offset, c_size_t)), stat)
    else
      call report(scene, action(scene%client, c_loc(object)), stat)
    end if
  end subroutine

  ! ---- Columns: values(:, i) is sprite i, or x, y and z hold one number a sprite each ----

  type(scast_array) function single_table(values) result(array)
    real(c_float), intent(in) :: values(:, :)
    allocate (array%singles, source=values)
  end function

  type(scast_array) function double_table(values) result(array)
    real(c_double), intent(in) :: values(:, :)
    allocate (array%doubles, source=values)
  end function

  ! Colours from 0 to 255, where 128 to 255 are stored as -128 to -1.
  type(scast_array) function byte_table(values) result(array)
    integer(c_int8_t), intent(in) :: values(:, :)
    allocate (array%bytes, source=values)
  end function

  type(scast_array) function single_lanes(x, y, z) result(array)
    real(c_float), intent(in) :: x(:)
    real(c_float), intent(in), optional :: y(:), z(:)
    if (present(y)) then; if (size(y) /= size(x)) return; end if
    if (present(z)) then; if (size(z) /= size(x) .or. .not. present(y)) return; end if
    allocate (array%singles(count([.true., present(y), present(z)]), size(x)))
    array%singles(1, :) = x
    if (present(y)) array%singles(2, :) = y
    if (present(z)) array%singles(3, :) = z
  end function

  type(scast_array) function double_lanes(x, y, z) result(array)
    real(c_double), intent(in) :: x(:)
    real(c_double), intent(in), optional :: y(:), z(:)
    if (present(y)) then; if (size(y) /= size(x)) return; end if
    if (present(z)) then; if (size(z) /= size(x) .or. .not. present(y)) return; end if
    allocate (array%doubles(count([.true., present(y), present(z)]), size(x)))
    array%doubles(1, :) = x
    if (present(y)) array%doubles(2, :) = y
    if (present(z)) array%doubles(3, :) = z
  end function

  type(scast_array) function integer_lane(x) result(array)
    integer, intent(in) :: x(:)
    array = double_lanes(real(x, c_double))
  end function

  ! The C form of a column. `rows` is -1 until a column sets it, and the others must agree.
  type(c_array) function c_column(scene, name, array, rows)
    class(scast_scene), intent(inout) :: scene
    character(len=*), intent(in) :: name
    type(scast_array), intent(in), optional, target :: array
    integer(c_size_t), intent(inout) :: rows
    integer :: extent(2)
    character(len=80) :: text
    c_column = c_array()
    if (.not. present(array)) return
    if (allocated(array%singles)) then
      extent = shape(array%singles)
      c_column%type = f32
      if (all(extent > 0)) c_column%data = c_loc(array%singles)
    else if (allocated(array%doubles)) then
      extent = shape(array%doubles)
      c_column%type = f64
      if (all(extent > 0)) c_column%data = c_loc(array%doubles)
    else if (allocated(array%bytes)) then
      extent = shape(array%bytes)
      c_column%type = u8
      if (all(extent > 0)) c_column%data = c_loc(array%bytes)
    else
      scene%misuse = name//": x, y and z must have one length"
      return
    end if
    c_column%width = extent(1)
    if (rows < 0) rows = extent(2)
    if (extent(1) < 1 .or. extent(1) > 4) then
      scene%misuse = name//": give one sprite's numbers along the first dimension, as in (3, n)"
    else if (extent(2) /= rows .and. .not. allocated(scene%misuse)) then
      write (text, "(a, ': ', i0, ' rows, but another column has ', i0)") name, extent(2), rows
      scene%misuse = trim(text)
    end if
  end function

  ! ---- Named values ----

  ! With no value: restores the key's default.
  type(scast_arg) function nil_arg(key) result(arg)
    character(len=*), intent(in) :: key
    arg%key = key(:min(len_trim(key), len(arg%key) - 1))//c_null_char
  end function

  type(scast_arg) function scalar_arg(key, value) result(arg)
    character(len=*), intent(in) :: key
    class(*), intent(in) :: value
    arg = nil_arg(key)
    arg%kind = is_number
    select type (value)
    type is (character(len=*))
      arg%kind = is_text
      arg%text = trim(value)//c_null_char
      arg%valid = len_trim(value) <= room
    type is (logical)
      arg%kind = is_bool
      arg%numbers(1) = merge(1, 0, value)
    type is (real(c_float))
      arg%numbers(1) = value
    type is (real(c_double))
      arg%numbers(1) = value
    type is (integer(c_int32_t))
      arg%numbers(1) = value
    type is (integer(c_int64_t))
      arg%numbers(1) = real(value, c_double)
    class default
      arg%valid = .false.
    end select
  end function

  ! values(:, i) is row i, as for a box's corners or a colormap's colours.
  type(scast_arg) function double_rows(key, values) result(arg)
    character(len=*), intent(in) :: key
    real(c_double), intent(in) :: values(:, :)
    arg = nil_arg(key)
    arg%kind = is_rows
    arg%width = size(values, 1)
    arg%rows = size(values, 2)
    arg%valid = size(values) <= room
    if (arg%valid) arg%numbers(:size(values)) = pack(values, .true.)
  end function

  type(scast_arg) function single_rows(key, values) result(arg)
    character(len=*), intent(in) :: key
    real(c_float), intent(in) :: values(:, :)
    arg = double_rows(key, real(values, c_double))
  end function

  type(scast_arg) function double_vector(key, values) result(arg)
    character(len=*), intent(in) :: key
    real(c_double), intent(in) :: values(:)
    arg = double_rows(key, reshape(values, [size(values), 1]))
    arg%kind = is_vector
  end function

  type(scast_arg) function single_vector(key, values) result(arg)
    character(len=*), intent(in) :: key
    real(c_float), intent(in) :: values(:)
    arg = double_vector(key, real(values, c_double))
  end function

  type(scast_arg) function integer_vector(key, values) result(arg)
    character(len=*), intent(in) :: key
    integer, intent(in) :: values(:)
    arg = double_vector(key, real(values, c_double))
  end function

  ! The C form of args, kept in `list`; null when they are absent.
  type(c_ptr) function c_args(scene, args, list)
    class(scast_scene), intent(inout) :: scene
    type(scast_arg), intent(in), optional, target :: args(:)
    type(c_arg), allocatable, intent(out), target :: list(:)
    integer :: i
    c_args = c_null_ptr
    if (.not. present(args)) return
    allocate (list(size(args) + 1))
    do i = 1, size(args)
      list(i) = c_arg(c_loc(args(i)%key(1:1)), args(i)%kind, args(i)%numbers(1), &
                      c_loc(args(i)%numbers), args(i)%rows, args(i)%width)
      if (args(i)%kind == is_text) list(i)%data = c_loc(args(i)%text(1:1))
      if (.not. args(i)%valid) scene%misuse = args(i)%key(:index(args(i)%key, c_null_char) - 1) &
                                              //": give a logical, or up to 1024 numbers or letters"
    end do
    c_args = c_loc(list)
  end function

  ! The C form of text, kept in `storage`.
  type(c_ptr) function c_text(text, storage)
    character(len=*), intent(in) :: text
    character(kind=c_char, len=:), allocatable, intent(out), target :: storage
    storage = trim(text)//c_null_char
    c_text = c_loc(storage)
  end function

  ! ---- Errors ----

  ! Whether the arguments just converted were good; if not, reports why.
  logical function usable(scene, stat)
    class(scast_scene), intent(inout) :: scene
    integer, intent(out), optional :: stat
    usable = .not. allocated(scene%misuse)
    if (.not. usable) call report(scene, scast_invalid, stat)
  end function

  subroutine report(scene, status, stat)
    class(scast_scene), intent(inout) :: scene
    integer, intent(in) :: status
    integer, intent(out), optional :: stat
    character(kind=c_char), pointer :: letters(:)
    if (status == scast_ok) then
      scene%error = ""
    else if (allocated(scene%misuse)) then
      call move_alloc(scene%misuse, scene%error)
    else
      call c_f_pointer(c_error(), letters, [c_strlen(c_error())])
      scene%error = transfer(letters, repeat(" ", size(letters)))
    end if
    if (present(stat)) stat = status
    if (present(stat) .or. status == scast_ok) return

    ! A viewer that has gone would otherwise add a line to the job's log at every step.
    if (.not. allocated(scene%printed)) scene%printed = ""
    if (scene%error /= scene%printed) write (error_unit, "(2a)") "spritecast: ", scene%error
    scene%printed = scene%error
  end subroutine
end module
