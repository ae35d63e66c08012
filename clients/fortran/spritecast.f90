! The spritecast client for Fortran 2008: a thin layer over the C library, spritecast.h.
!
! Every procedure takes an optional `stat`, which is 0 on success. Without it, a failure is written
! to standard error and the program carries on. Either way its text is left in `scene%error`.
module spritecast
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit, real128
  implicit none
  private
  public :: scast_scene, scast_array, scast_arg, scast_data
  public :: scast_ok, scast_invalid, scast_refused, scast_disconnected, scast_system

  integer, parameter :: scast_ok = 0, scast_invalid = 1, scast_refused = 2, &
                        scast_disconnected = 3, scast_system = 4
  integer(c_int), parameter :: is_nil = 0, is_bool = 1, is_number = 2, is_text = 3, &
                               is_vector = 4, is_rows = 5, is_map = 6, is_texts = 7, &
                               is_column = 8, is_integer = 9, is_integers = 10
  integer(c_int), parameter :: absent = 0, f32 = 1, f64 = 2, u8 = 3, i64 = 5
  integer(c_int64_t), parameter :: word(1) = 0
  integer, parameter :: room = 1024 ! the words in an scast_arg

  type :: scast_scene
    character(len=:), allocatable :: error
    type(c_ptr), private :: client = c_null_ptr
    character(len=:), allocatable, private :: misuse, printed
  contains
    procedure :: connect, create, update, append, texture, send, sync, screenshot
    procedure :: event, answer_number, answer_numbers, answer_integer, answer_integers, answer_text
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
    integer(c_int64_t), allocatable :: integers(:, :)
    character(kind=c_char), allocatable :: letters(:, :) ! texts, each ended by a null
  end type

  type :: named_column
    character(kind=c_char, len=:), allocatable :: name
    type(scast_array) :: array, missing
    logical :: times = .false.
  end type

  ! Named columns, for `data`.
  type :: scast_data
    private
    type(named_column), allocatable :: columns(:)
  contains
    procedure :: set => set_column
  end type

  interface scast_array
    module procedure single_table, double_table, quad_table, byte_table, integer_table, &
      long_table, single_lanes, double_lanes, quad_lanes, integer_lane, long_lane, logical_lane, &
      text_lane
  end interface

  ! A named value. Its storage is fixed because gfortran leaks allocatable components of function
  ! results in an array constructor, which is how lists of these are written. The C library holds
  ! a value that does not fit.
  type :: scast_arg
    private
    character(kind=c_char, len=257) :: key = c_null_char ! too long a name stays too long
    integer(c_int) :: kind = is_nil
    integer(c_size_t) :: rows = 0, width = 0
    integer(c_size_t) :: length = 0 ! of the value, in words
    integer(c_int64_t) :: words(room) = 0 ! the value, or the library's ticket for it
    integer :: inner = 0 ! for a map or texts: how many of those that follow it belong to it
  end type

  interface scast_arg
    module procedure nil_arg, logical_arg, integer_arg, long_arg, single_arg, double_arg, &
      quad_arg, text_arg, integer_vector, long_vector, single_vector, double_vector, quad_vector, &
      single_rows, double_rows, quad_rows, map_arg, texts_arg
  end interface

  ! Compilers' options make a default real a double, and `double precision` a real128.
  interface as_doubles
    module procedure from_single, from_double, from_quads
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
    type(c_array) :: direction, orientation, opacity, weight, mirror_x, mirror_y
    type(c_ptr) :: text = c_null_ptr, links = c_null_ptr, data = c_null_ptr
    type(c_array) :: keys
    type(c_ptr) :: text_keys = c_null_ptr, faces = c_null_ptr
  end type

  type :: long_value
    integer(c_int64_t), allocatable :: words(:)
  end type

  ! What the C form of a list of named values points to.
  type :: c_list
    type(c_arg), allocatable :: args(:)
    type(c_ptr), allocatable :: pointers(:) ! to texts, or to the values of `args`
    type(c_array), allocatable :: arrays(:)
    type(long_value), allocatable :: values(:)
    integer :: used = 0
  end type

  type, bind(c) :: c_image
    type(c_ptr) :: id, image = c_null_ptr
    integer(c_size_t) :: image_size = 0
    type(c_ptr) :: pixels = c_null_ptr
    integer(c_size_t) :: width = 0, height = 0, channels = 0
    type(c_ptr) :: args
    type(c_array) :: values
  end type

  type, bind(c) :: c_options
    type(c_ptr) :: address = c_null_ptr, token = c_null_ptr
    real(c_double) :: timeout = 0
    logical(c_bool) :: drop = .false., reconnect = .false.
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
    type(c_ptr) function c_event(client, seconds) bind(c, name="scast_event")
      import
      type(c_ptr), value :: client
      real(c_double), value :: seconds
    end function
    real(c_double) function c_answer_number(client, path) bind(c, name="scast_answer_number")
      import
      type(c_ptr), value :: client
      character(kind=c_char), intent(in) :: path(*)
    end function
    integer(c_size_t) function c_answer_numbers(client, path, most, values) &
        bind(c, name="scast_answer_numbers")
      import
      type(c_ptr), value :: client
      character(kind=c_char), intent(in) :: path(*)
      integer(c_size_t), value :: most
      real(c_double), intent(inout) :: values(*)
    end function
    integer(c_int64_t) function c_answer_integer(client, path, otherwise) &
        bind(c, name="scast_answer_integer")
      import
      type(c_ptr), value :: client
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int64_t), value :: otherwise
    end function
    integer(c_size_t) function c_answer_integers(client, path, most, values) &
        bind(c, name="scast_answer_integers")
      import
      type(c_ptr), value :: client
      character(kind=c_char), intent(in) :: path(*)
      integer(c_size_t), value :: most
      integer(c_int64_t), intent(inout) :: values(*)
    end function
    type(c_arg) function c_integer(key, number) bind(c, name="scast_integer")
      import
      type(c_ptr), value :: key
      integer(c_int64_t), value :: number
    end function
    integer(c_int64_t) function c_hold(words, count) bind(c, name="scast_private_hold")
      import
      integer(c_int64_t), intent(in) :: words(*)
      integer(c_size_t), value :: count
    end function
    logical(c_bool) function c_read(ticket, words) bind(c, name="scast_private_read")
      import
      integer(c_int64_t), value :: ticket
      integer(c_int64_t), intent(out) :: words(*)
    end function
    type(c_ptr) function c_answer_text(client, path) bind(c, name="scast_answer_text")
      import
      type(c_ptr), value :: client
      character(kind=c_char), intent(in) :: path(*)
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
  subroutine connect(scene, address, token, timeout, stat, drop, reconnect)
    class(scast_scene), intent(inout) :: scene
    character(len=*), intent(in), optional :: address, token
    integer, intent(in), optional :: timeout
    integer, intent(out), optional :: stat
    logical, intent(in), optional :: drop, reconnect
    character(kind=c_char, len=:), allocatable, target :: c_address, c_token
    type(c_options) :: options
    integer :: ignored
    integer(c_int) :: status
    call scene%close(ignored)
    if (present(address)) options%address = c_text(address, c_address)
    if (present(token)) options%token = c_text(token, c_token)
    if (present(timeout)) options%timeout = real(timeout, c_double)
    if (present(drop)) options%drop = logical(drop, c_bool)
    if (present(reconnect)) options%reconnect = logical(reconnect, c_bool)
    scene%client = c_connect(options)
    status = int(merge(scast_ok, scast_disconnected, c_associated(scene%client)), c_int)
    call report(scene, status, stat)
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
                    lifetime, drift, style, transform, stat, direction, orientation, &
                    opacity, weight, mirror_x, mirror_y, text, data, pairs, links, &
                    triangles, faces)
    class(scast_scene), intent(inout) :: scene
    character(len=*), intent(in) :: id
    type(scast_array), intent(in) :: position
    type(scast_array), intent(in), optional :: size, size_px, color, value, rotation, spin, frame, &
      lifetime, drift, direction, orientation, opacity, weight, mirror_x, mirror_y, text, &
      pairs, triangles
    type(scast_data), intent(in), optional :: data
    type(scast_arg), intent(in), optional :: style(:), transform(:), links(:), faces(:)
    integer, intent(out), optional :: stat
    call put(scene, c_create, id, position, size, size_px, color, value, rotation, spin, frame, &
             lifetime, drift, direction, orientation, opacity, weight, mirror_x, mirror_y, text, &
             data, stat, style, transform, pairs, links, triangles, faces)
  end subroutine

  ! With `offset`, changes only the rows that follow the first `offset` rows. With `keys`, which
  ! are integers or texts, changes only the rows that have them.
  subroutine update(scene, id, position, size, size_px, color, value, rotation, spin, frame, &
                    lifetime, drift, style, transform, offset, stat, direction, orientation, &
                    opacity, weight, mirror_x, mirror_y, text, data, pairs, links, keys, &
                    triangles, faces)
    class(scast_scene), intent(inout) :: scene
    character(len=*), intent(in) :: id
    type(scast_array), intent(in), optional :: position
    type(scast_array), intent(in), optional :: size, size_px, color, value, rotation, spin, frame, &
      lifetime, drift, direction, orientation, opacity, weight, mirror_x, mirror_y, text, &
      pairs, keys, triangles
    type(scast_data), intent(in), optional :: data
    type(scast_arg), intent(in), optional :: style(:), transform(:), links(:), faces(:)
    integer, intent(in), optional :: offset
    integer, intent(out), optional :: stat
    call put(scene, c_update, id, position, size, size_px, color, value, rotation, spin, frame, &
             lifetime, drift, direction, orientation, opacity, weight, mirror_x, mirror_y, text, &
             data, stat, style, transform, pairs, links, triangles, faces, offset, keys)
  end subroutine

  subroutine append(scene, id, position, size, size_px, color, value, rotation, spin, frame, &
                    lifetime, drift, stat, direction, orientation, &
                    opacity, weight, mirror_x, mirror_y, text, data)
    class(scast_scene), intent(inout) :: scene
    character(len=*), intent(in) :: id
    type(scast_array), intent(in) :: position
    type(scast_array), intent(in), optional :: size, size_px, color, value, rotation, spin, frame, &
      lifetime, drift, direction, orientation, opacity, weight, mirror_x, mirror_y, text
    type(scast_data), intent(in), optional :: data
    integer, intent(out), optional :: stat
    call put(scene, c_append, id, position, size, size_px, color, value, rotation, spin, frame, &
             lifetime, drift, direction, orientation, opacity, weight, mirror_x, mirror_y, text, &
             data, stat)
  end subroutine

  ! pixels(channel, x, y) holds bytes, 3 or 4 a pixel, with y counted from the top. In its place,
  ! values(x, y) holds numbers.
  subroutine texture(scene, id, pixels, args, stat, values)
    class(scast_scene), intent(inout) :: scene
    character(len=*), intent(in) :: id
    integer(c_int8_t), intent(in), optional, contiguous, target :: pixels(:, :, :)
    type(scast_arg), intent(in), optional, target :: args(:)
    integer, intent(out), optional :: stat
    type(scast_array), intent(in), optional, target :: values
    character(kind=c_char, len=:), allocatable, target :: c_id
    type(c_list), target :: list
    type(c_image), target :: image
    image = c_image(id=c_text(id, c_id), args=c_args(scene, args, list))
    if (present(values)) then
      image%values = c_table(scene, "values", values, image%height)
      image%width = image%values%width
    end if
    if (present(pixels)) then
      image%channels = size(pixels, 1)
      image%width = size(pixels, 2)
      image%height = size(pixels, 3)
      if (size(pixels) > 0) image%pixels = c_loc(pixels)
    end if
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
    type(c_list), target :: list
    type(c_ptr) :: first
    first = c_args(scene, args, list)
    if (usable(scene, stat)) &
      call report(scene, action(scene%client, trim(text)//c_null_char, first), stat)
  end subroutine

  subroutine put(scene, action, id, position, size, size_px, color, value, rotation, spin, frame, &
                 lifetime, drift, direction, orientation, opacity, weight, mirror_x, mirror_y, &
                 text, data, stat, style, transform, pairs, links, triangles, faces, offset, keys)
    class(scast_scene), intent(inout) :: scene
    procedure(with_descriptor) :: action
    character(len=*), intent(in) :: id
    type(scast_array), intent(in), optional, target :: position, size, size_px, color, value, &
      rotation, spin, frame, lifetime, drift, direction, orientation, opacity, weight, mirror_x, &
      mirror_y, text, pairs, triangles, keys
    type(scast_data), intent(in), optional, target :: data
    type(scast_arg), intent(in), optional, target :: style(:), transform(:), links(:), faces(:)
    integer, intent(out), optional :: stat
    integer, intent(in), optional :: offset
    character(kind=c_char, len=:), allocatable, target :: c_id
    type(c_list), target :: style_list, transform_list, links_list, faces_list, data_list, &
      text_list, key_list
    character(kind=c_char, len=6), target, save :: pairs_key = "pairs"//c_null_char
    character(kind=c_char, len=10), target, save :: triangles_key = "triangles"//c_null_char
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
    object%direction = c_column(scene, "direction", direction, count)
    object%orientation = c_column(scene, "orientation", orientation, count)
    object%opacity = c_column(scene, "opacity", opacity, count)
    object%weight = c_column(scene, "weight", weight, count)
    object%mirror_x = c_column(scene, "mirror_x", mirror_x, count)
    object%mirror_y = c_column(scene, "mirror_y", mirror_y, count)
    if (present(text)) then
      call reserve(text_list, 0, text_count(text))
      object%text = c_texts(scene, "text", text, count, text_list)
    end if
    if (present(keys)) then
      if (allocated(keys%letters)) then
        call reserve(key_list, 0, text_count(keys))
        object%text_keys = c_texts(scene, "keys", keys, count, key_list)
      else
        object%keys = c_column(scene, "keys", keys, count)
      end if
    end if
    if (present(data)) object%data = c_data(scene, data, count, data_list)
    object%links = c_elements(scene, pairs_key, pairs, links, links_list)
    object%faces = c_elements(scene, triangles_key, triangles, faces, faces_list)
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

  ! ---- Answers and events. A path is keys and places joined by dots, as in "hits.0.id". ----

  ! The name of the next event that was subscribed to, or "" if none comes within that time.
  function event(scene, seconds) result(name)
    class(scast_scene), intent(inout) :: scene
    real, intent(in), optional :: seconds
    character(len=:), allocatable :: name
    real(c_double) :: patience(1)
    patience = 0
    if (present(seconds)) patience = as_doubles([seconds])
    name = from_c(c_event(scene%client, patience(1)))
  end function

  real(c_double) function answer_number(scene, path)
    class(scast_scene), intent(in) :: scene
    character(len=*), intent(in) :: path
    answer_number = c_answer_number(scene%client, trim(path)//c_null_char)
  end function

  function answer_numbers(scene, path) result(values)
    class(scast_scene), intent(in) :: scene
    character(len=*), intent(in) :: path
    real(c_double), allocatable :: values(:)
    real(c_double) :: none(1)
    integer(c_size_t) :: count
    count = c_answer_numbers(scene%client, trim(path)//c_null_char, 0_c_size_t, none)
    allocate (values(count))
    count = c_answer_numbers(scene%client, trim(path)//c_null_char, count, values)
  end function

  ! These two are exact. The first gives `otherwise`, or -1, unless there is a whole number.
  integer(c_int64_t) function answer_integer(scene, path, otherwise)
    class(scast_scene), intent(in) :: scene
    character(len=*), intent(in) :: path
    integer(c_int64_t), intent(in), optional :: otherwise
    answer_integer = -1
    if (present(otherwise)) answer_integer = otherwise
    answer_integer = c_answer_integer(scene%client, trim(path)//c_null_char, answer_integer)
  end function

  function answer_integers(scene, path) result(values)
    class(scast_scene), intent(in) :: scene
    character(len=*), intent(in) :: path
    integer(c_int64_t), allocatable :: values(:)
    integer(c_int64_t) :: none(1)
    integer(c_size_t) :: count
    count = c_answer_integers(scene%client, trim(path)//c_null_char, 0_c_size_t, none)
    allocate (values(count))
    count = c_answer_integers(scene%client, trim(path)//c_null_char, count, values)
  end function

  function answer_text(scene, path) result(text)
    class(scast_scene), intent(in) :: scene
    character(len=*), intent(in) :: path
    character(len=:), allocatable :: text
    text = from_c(c_answer_text(scene%client, trim(path)//c_null_char))
  end function

  ! ---- Reals as doubles. A job may trap any floating-point exception, so these raise none. ----

  ! On the bits, since converting a denormal or a signalling NaN raises one.
  elemental real(c_double) function from_single(x)
    real(c_float), intent(in) :: x
    integer(c_int64_t) :: bits, power, digits, wide
    bits = transfer(x, 0_c_int32_t)
    power = ibits(bits, 23, 8)
    digits = ibits(bits, 0, 23)
    wide = shiftl(merge(2047_c_int64_t, power + 896, power == 255), 52) + shiftl(digits, 29)
    if (power == 0) wide = transfer(real(digits, c_double)*2.0_c_double**(-149), wide)
    from_single = transfer(merge(ibset(wide, 63), wide, bits < 0), from_single)
  end function

  elemental real(c_double) function from_double(x)
    real(c_double), intent(in) :: x
    from_double = x
  end function

  function from_quads(x) result(doubles)
    use, intrinsic :: ieee_exceptions
    real(real128), intent(in) :: x(:)
    real(c_double) :: doubles(size(x))
    type(ieee_status_type) :: before
    logical(kind(ieee_support_halting(ieee_invalid))), parameter :: off = .false.
    integer :: i
    call ieee_get_status(before)
    do i = 1, size(ieee_all)
      if (ieee_support_halting(ieee_all(i))) call ieee_set_halting_mode(ieee_all(i), off)
    end do
    doubles = real(x, c_double)
    call ieee_set_status(before)
  end function

  ! ---- Columns: values(:, i) is sprite i, or x, y and z hold one number a sprite each ----

  type(scast_array) function single_table(values) result(array)
    real(c_float), intent(in) :: values(:, :)
    allocate (array%singles, source=values)
  end function

  type(scast_array) function double_table(values) result(array)
    real(c_double), intent(in) :: values(:, :)
    allocate (array%doubles, source=values)
  end function

  type(scast_array) function quad_table(values) result(array)
    real(real128), intent(in) :: values(:, :)
    allocate (array%doubles, source=reshape(as_doubles(pack(values, .true.)), shape(values)))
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

  type(scast_array) function quad_lanes(x, y, z) result(array)
    real(real128), intent(in) :: x(:)
    real(real128), intent(in), optional :: y(:), z(:)
    if (present(y) .and. present(z)) then
      array = double_lanes(as_doubles(x), as_doubles(y), as_doubles(z))
    else if (present(y)) then
      array = double_lanes(as_doubles(x), as_doubles(y))
    else if (.not. present(z)) then
      array = double_lanes(as_doubles(x))
    end if
  end function

  type(scast_array) function integer_lane(x) result(array)
    integer(c_int32_t), intent(in) :: x(:)
    allocate (array%integers(1, size(x)))
    array%integers(1, :) = x
  end function

  type(scast_array) function long_lane(x) result(array)
    integer(c_int64_t), intent(in) :: x(:)
    allocate (array%integers, source=reshape(x, [1, size(x)]))
  end function

  type(scast_array) function integer_table(values) result(array)
    integer(c_int32_t), intent(in) :: values(:, :)
    allocate (array%integers, source=int(values, c_int64_t))
  end function

  type(scast_array) function long_table(values) result(array)
    integer(c_int64_t), intent(in) :: values(:, :)
    allocate (array%integers, source=values)
  end function

  type(scast_array) function logical_lane(x) result(array)
    logical, intent(in) :: x(:)
    allocate (array%bytes(1, size(x)))
    array%bytes(1, :) = merge(1_c_int8_t, 0_c_int8_t, x)
  end function

  type(scast_array) function text_lane(texts) result(array)
    character(len=*), intent(in) :: texts(:)
    integer :: i
    allocate (array%letters(len(texts) + 1, size(texts)))
    do i = 1, size(texts)
      array%letters(:len_trim(texts(i)) + 1, i) = &
        transfer(trim(texts(i))//c_null_char, [c_null_char])
    end do
  end function

  ! Adds a column, or replaces the one of that name. `missing` marks the gaps among integers. With
  ! `times`, the numbers are seconds since 1970.
  subroutine set_column(data, name, array, missing, times)
    class(scast_data), intent(inout) :: data
    character(len=*), intent(in) :: name
    type(scast_array), intent(in) :: array
    logical, intent(in), optional :: missing(:), times
    type(named_column), allocatable :: longer(:)
    type(named_column) :: column
    integer :: i
    if (.not. allocated(data%columns)) allocate (data%columns(0))
    do i = 1, size(data%columns)
      if (data%columns(i)%name == trim(name)//c_null_char) exit
    end do
    if (i > size(data%columns)) then
      allocate (longer(i))
      longer(:i - 1) = data%columns
      call move_alloc(longer, data%columns)
    end if
    column%name = trim(name)//c_null_char
    if (present(missing)) column%missing = logical_lane(missing)
    if (present(times)) column%times = times
    data%columns(i) = column
    data%columns(i)%array = array
  end subroutine

  ! `rows` is -1 until a column sets it, and the others must agree.
  subroutine agree(scene, name, count, rows)
    class(scast_scene), intent(inout) :: scene
    character(len=*), intent(in) :: name
    integer, intent(in) :: count
    integer(c_size_t), intent(inout) :: rows
    character(len=80) :: text
    if (rows < 0) rows = count
    if (count == rows .or. allocated(scene%misuse)) return
    write (text, "(': ', i0, ' rows, but another column has ', i0)") count, rows
    scene%misuse = name//trim(text)
  end subroutine

  integer function text_count(array)
    type(scast_array), intent(in) :: array
    text_count = 0
    if (allocated(array%letters)) text_count = size(array%letters, 2)
  end function

  ! The C form of a column of texts, kept in `list`.
  type(c_ptr) function c_texts(scene, name, array, rows, list)
    class(scast_scene), intent(inout) :: scene
    character(len=*), intent(in) :: name
    type(scast_array), intent(in), target :: array
    integer(c_size_t), intent(inout) :: rows
    type(c_list), intent(inout), target :: list
    integer :: i
    if (.not. allocated(array%letters)) scene%misuse = name//": give an array of texts"
    call agree(scene, name, text_count(array), rows)
    c_texts = c_loc(list%pointers(list%used + 1))
    do i = 1, text_count(array)
      list%pointers(list%used + i) = c_loc(array%letters(1, i))
    end do
    list%used = list%used + text_count(array)
  end function

  type(c_ptr) function c_data(scene, data, rows, list)
    class(scast_scene), intent(inout) :: scene
    type(scast_data), intent(in), target :: data
    integer(c_size_t), intent(inout) :: rows
    type(c_list), intent(inout), target :: list
    type(named_column), pointer :: column
    character(kind=c_char, len=9), save, target :: parts(3) = &
      [character(len=9) :: "times"//c_null_char, "integers"//c_null_char, "missing"//c_null_char]
    integer :: i, inner
    c_data = c_null_ptr
    if (.not. allocated(data%columns)) return
    ! After the list and its end, each column has room for a map of two parts, with its end.
    call reserve(list, 4*size(data%columns), &
                 sum([(text_count(data%columns(i)%array), i=1, size(data%columns))]))
    do i = 1, size(data%columns)
      column => data%columns(i)
      list%args(i)%key = c_loc(column%name(1:1))
      associate (name => column%name(:len(column%name) - 1))
        if (allocated(column%array%letters)) then
          list%args(i)%kind = is_texts
          list%args(i)%data = c_texts(scene, name, column%array, rows, list)
        else
          list%arrays(i) = c_column(scene, name, column%array, rows)
          list%args(i)%kind = is_column
          list%args(i)%data = c_loc(list%arrays(i))
        end if
      end associate
      list%args(i)%rows = rows
      if (.not. (column%times .or. allocated(column%missing%bytes))) cycle
      inner = size(data%columns) + 3*i - 1
      list%args(inner) = list%args(i)
      list%args(inner)%key = c_loc(parts(merge(1, 2, column%times))(1:1))
      list%args(i)%kind = is_map
      list%args(i)%data = c_loc(list%args(inner))
      if (.not. allocated(column%missing%bytes)) cycle
      list%arrays(inner) = c_column(scene, "missing", column%missing, rows)
      list%args(inner + 1) = list%args(inner)
      list%args(inner + 1)%key = c_loc(parts(3)(1:1))
      list%args(inner + 1)%data = c_loc(list%arrays(inner))
    end do
    c_data = c_loc(list%args)
  end function

  ! The C form of `links` or `faces`: their `keys`, and the rows that they name, under `key`.
  type(c_ptr) function c_elements(scene, key, corners, keys, list)
    class(scast_scene), intent(inout) :: scene
    character(kind=c_char, len=*), intent(in), target :: key
    type(scast_array), intent(in), optional, target :: corners
    type(scast_arg), intent(in), optional, target :: keys(:)
    type(c_list), intent(inout), target :: list
    integer(c_size_t) :: count
    c_elements = c_args(scene, keys, list)
    if (.not. present(corners)) return
    if (.not. present(keys)) call reserve(list, 1, 0)
    count = -1
    list%arrays(1) = c_column(scene, key(:len(key) - 1), corners, count)
    list%args(1) = c_arg(c_loc(key(1:1)), is_column, 0, c_loc(list%arrays(1)), count, 0)
    c_elements = c_loc(list%args)
  end function

  type(c_array) function c_column(scene, name, array, rows)
    class(scast_scene), intent(inout) :: scene
    character(len=*), intent(in) :: name
    type(scast_array), intent(in), optional, target :: array
    integer(c_size_t), intent(inout) :: rows
    integer(c_size_t) :: own_rows
    c_column = c_array()
    if (.not. present(array)) return
    c_column = c_table(scene, name, array, own_rows)
    if (c_column%type == absent) return
    if (c_column%width < 1 .or. c_column%width > 4) &
      scene%misuse = name//": give one sprite's numbers along the first dimension, as in (3, n)"
    call agree(scene, name, int(own_rows), rows)
  end function

  ! Its rows may have any length.
  type(c_array) function c_table(scene, name, array, rows)
    class(scast_scene), intent(inout) :: scene
    character(len=*), intent(in) :: name
    type(scast_array), intent(in), target :: array
    integer(c_size_t), intent(out) :: rows
    integer :: extent(2)
    c_table = c_array()
    rows = 0
    if (allocated(array%singles)) then
      extent = shape(array%singles)
      c_table%type = f32
      if (all(extent > 0)) c_table%data = c_loc(array%singles)
    else if (allocated(array%doubles)) then
      extent = shape(array%doubles)
      c_table%type = f64
      if (all(extent > 0)) c_table%data = c_loc(array%doubles)
    else if (allocated(array%bytes)) then
      extent = shape(array%bytes)
      c_table%type = u8
      if (all(extent > 0)) c_table%data = c_loc(array%bytes)
    else if (allocated(array%integers)) then
      extent = shape(array%integers)
      c_table%type = i64
      if (all(extent > 0)) c_table%data = c_loc(array%integers)
    else if (allocated(array%letters)) then
      scene%misuse = name//": give numbers, not texts"
      return
    else
      scene%misuse = name//": x, y and z must have one length"
      return
    end if
    c_table%width = int(extent(1), c_int)
    rows = extent(2)
  end function

  ! ---- Named values ----

  type(scast_arg) function words_arg(key, kind, words) result(arg)
    character(len=*), intent(in) :: key
    integer(c_int), intent(in) :: kind
    integer(c_int64_t), intent(in) :: words(:)
    arg%key = key(:min(len_trim(key), len(arg%key) - 1))//c_null_char
    arg%kind = kind
    arg%length = size(words, kind=c_size_t)
    arg%rows = 1
    arg%width = arg%length
    if (arg%length <= room) then
      arg%words(:arg%length) = words
    else
      arg%words(1) = c_hold(words, arg%length)
    end if
  end function

  ! With no value: restores the key's default.
  type(scast_arg) function nil_arg(key) result(arg)
    character(len=*), intent(in) :: key
    arg = words_arg(key, is_nil, word)
  end function

  type(scast_arg) function logical_arg(key, value) result(arg)
    character(len=*), intent(in) :: key
    logical, intent(in) :: value
    arg = double_arg(key, merge(1.0_c_double, 0.0_c_double, value))
    arg%kind = is_bool
  end function

  type(scast_arg) function long_arg(key, value) result(arg)
    character(len=*), intent(in) :: key
    integer(c_int64_t), intent(in) :: value
    arg = words_arg(key, is_integer, [value])
  end function

  type(scast_arg) function integer_arg(key, value) result(arg)
    character(len=*), intent(in) :: key
    integer(c_int32_t), intent(in) :: value
    arg = long_arg(key, int(value, c_int64_t))
  end function

  type(scast_arg) function double_arg(key, value) result(arg)
    character(len=*), intent(in) :: key
    real(c_double), intent(in) :: value
    arg = words_arg(key, is_number, transfer(value, word))
  end function

  type(scast_arg) function single_arg(key, value) result(arg)
    character(len=*), intent(in) :: key
    real(c_float), intent(in) :: value
    arg = double_arg(key, as_doubles(value))
  end function

  type(scast_arg) function quad_arg(key, value) result(arg)
    character(len=*), intent(in) :: key
    real(real128), intent(in) :: value
    arg = words_arg(key, is_number, transfer(as_doubles([value]), word))
  end function

  type(scast_arg) function text_arg(key, value) result(arg)
    character(len=*), intent(in) :: key, value
    arg = words_arg(key, is_text, &
                    transfer(trim(value)//repeat(c_null_char, 8), word, len_trim(value)/8 + 1))
  end function

  type(scast_arg) function long_vector(key, values) result(arg)
    character(len=*), intent(in) :: key
    integer(c_int64_t), intent(in) :: values(:)
    arg = words_arg(key, is_integers, values)
  end function

  type(scast_arg) function integer_vector(key, values) result(arg)
    character(len=*), intent(in) :: key
    integer(c_int32_t), intent(in) :: values(:)
    arg = long_vector(key, int(values, c_int64_t))
  end function

  type(scast_arg) function double_vector(key, values) result(arg)
    character(len=*), intent(in) :: key
    real(c_double), intent(in) :: values(:)
    arg = words_arg(key, is_vector, transfer(values, word))
  end function

  type(scast_arg) function single_vector(key, values) result(arg)
    character(len=*), intent(in) :: key
    real(c_float), intent(in) :: values(:)
    arg = double_vector(key, as_doubles(values))
  end function

  type(scast_arg) function quad_vector(key, values) result(arg)
    character(len=*), intent(in) :: key
    real(real128), intent(in) :: values(:)
    arg = double_vector(key, as_doubles(values))
  end function

  ! values(:, i) is row i, as for a box's corners or a colormap's colours.
  type(scast_arg) function double_rows(key, values) result(arg)
    character(len=*), intent(in) :: key
    real(c_double), intent(in) :: values(:, :)
    arg = words_arg(key, is_rows, transfer(values, word))
    arg%width = size(values, 1)
    arg%rows = size(values, 2)
  end function

  type(scast_arg) function single_rows(key, values) result(arg)
    character(len=*), intent(in) :: key
    real(c_float), intent(in) :: values(:, :)
    arg = double_rows(key, as_doubles(values))
  end function

  type(scast_arg) function quad_rows(key, values) result(arg)
    character(len=*), intent(in) :: key
    real(real128), intent(in) :: values(:, :)
    arg = double_rows(key, reshape(as_doubles(pack(values, .true.)), shape(values)))
  end function

  ! These two give several elements, which an array constructor lays end to end with the rest.
  function map_arg(key, args) result(list)
    character(len=*), intent(in) :: key
    type(scast_arg), intent(in) :: args(:)
    type(scast_arg) :: list(size(args) + 1)
    list = [nil_arg(key), args]
    list(1)%kind = is_map
    list(1)%inner = size(args)
  end function

  function texts_arg(key, texts) result(list)
    character(len=*), intent(in) :: key, texts(:)
    type(scast_arg) :: list(size(texts) + 1)
    integer :: i
    list = map_arg(key, [(text_arg(key, texts(i)), i=1, size(texts))])
    list(1)%kind = is_texts
  end function

  ! A list ends at an element with no key, which is how they all start.
  subroutine reserve(list, args, texts)
    type(c_list), intent(inout) :: list
    integer, intent(in) :: args, texts
    allocate (list%args(args + 1), list%arrays(args + 1), list%pointers(texts + 1))
  end subroutine

  ! The C form of args, kept in `list`; null when they are absent. One element is left before it.
  type(c_ptr) function c_args(scene, args, list)
    class(scast_scene), intent(inout) :: scene
    type(scast_arg), intent(in), optional, target :: args(:)
    type(c_list), intent(inout), target :: list
    integer :: i
    c_args = c_null_ptr
    if (.not. present(args)) return
    call reserve(list, 2*size(args) + 2, size(args))
    allocate (list%values(size(args)))
    do i = 1, size(args)
      list%pointers(i) = c_value(scene, args(i), list%values(i)%words)
    end do
    list%used = 1
    c_args = c_map(args, 1, size(args), list)
  end function

  recursive function c_map(args, first, last, list) result(map)
    type(scast_arg), intent(in), target :: args(:)
    integer, intent(in) :: first, last
    type(c_list), intent(inout), target :: list
    type(c_ptr) :: map
    type(c_arg) :: arg
    integer :: i, place
    place = list%used + 1
    map = c_loc(list%args(place))
    i = first
    do while (i <= last)
      list%used = list%used + 1
      i = i + 1 + args(i)%inner
    end do
    list%used = list%used + 1
    i = first
    do while (i <= last)
      arg = c_arg(c_loc(args(i)%key(1:1)), args(i)%kind, transfer(args(i)%words(1), 0.0_c_double), &
                  list%pointers(i), args(i)%rows, args(i)%width)
      if (arg%kind == is_integer) arg = c_integer(arg%key, args(i)%words(1))
      if (arg%kind == is_map) arg%data = c_map(args, i + 1, min(last, i + args(i)%inner), list)
      if (arg%kind == is_texts) then
        arg%data = c_loc(list%pointers(i + 1))
        arg%rows = min(last - i, args(i)%inner)
      end if
      list%args(place) = arg
      place = place + 1
      i = i + 1 + args(i)%inner
    end do
  end function

  ! Where the value is: in `arg`, or for a long one in `storage`.
  type(c_ptr) function c_value(scene, arg, storage)
    class(scast_scene), intent(inout) :: scene
    type(scast_arg), intent(in), target :: arg
    integer(c_int64_t), allocatable, intent(out), target :: storage(:)
    c_value = c_loc(arg%words)
    if (arg%length <= room) return
    allocate (storage(arg%length))
    c_value = c_loc(storage)
    if (.not. c_read(arg%words(1), storage)) &
      scene%misuse = arg%key(:index(arg%key, c_null_char) - 1) &
                     //": this long value is no longer kept; make it again with scast_arg"
  end function

  ! The C form of text, kept in `storage`.
  type(c_ptr) function c_text(text, storage)
    character(len=*), intent(in) :: text
    character(kind=c_char, len=:), allocatable, intent(out), target :: storage
    storage = trim(text)//c_null_char
    c_text = c_loc(storage)
  end function

  function from_c(pointer) result(text)
    type(c_ptr), intent(in) :: pointer
    character(len=:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    text = ""
    if (.not. c_associated(pointer)) return
    call c_f_pointer(pointer, letters, [c_strlen(pointer)])
    if (size(letters) > 0) text = transfer(letters, repeat(" ", size(letters)))
  end function

  ! ---- Errors ----

  ! Whether the arguments just converted were good; if not, reports why.
  logical function usable(scene, stat)
    class(scast_scene), intent(inout) :: scene
    integer, intent(out), optional :: stat
    usable = .not. allocated(scene%misuse)
    if (.not. usable) call report(scene, int(scast_invalid, c_int), stat)
  end function

  subroutine report(scene, status, stat)
    class(scast_scene), intent(inout) :: scene
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat
    if (status == scast_ok) then
      scene%error = ""
    else if (allocated(scene%misuse)) then
      call move_alloc(scene%misuse, scene%error)
    else
      scene%error = from_c(c_error())
    end if
    if (present(stat)) stat = status
    if (present(stat) .or. status == scast_ok) return

    ! A viewer that has gone would otherwise add a line to the job's log at every step.
    if (.not. allocated(scene%printed)) scene%printed = ""
    if (scene%error /= scene%printed) write (error_unit, "(2a)") "spritecast: ", scene%error
    scene%printed = scene%error
  end subroutine
end module
